package dev.lockstep.release;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.lockstep.embedded.Engines;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The archive is unpacked where its user cannot write, and that user types what the README shows. */
class ReleaseTest {
    private static final Path ROOT = Path.of(System.getProperty("lockstep.root"));
    private static final String NAME = "lockstep-" + System.getProperty("lockstep.version");
    private static final boolean AS_ROOT = System.getProperty("user.name").equals("root");
    private static final Path THIS_JDK = Path.of(System.getProperty("java.home"));

    @TempDir
    static Path folder;

    private static Path install;
    private static Path home;

    @BeforeAll
    static void unpack() throws Exception {
        Path parent = Files.createDirectory(folder.resolve("my tools"));
        install = parent.resolve(NAME);
        home = folder.resolve("a home");
        run(new ProcessBuilder(
                        "tar", "xzf", ROOT.resolve("target/" + NAME + ".tar.gz").toString())
                .directory(parent.toFile()));
        try (Stream<Path> top = Files.list(parent)) {
            assertThat(top).containsExactly(install);
        }
        // The build's first test has fetched the engine, and once is enough.
        Path engine = Path.of(Engines.fetch("clickhouse"));
        Files.copy(
                engine, Files.createDirectories(home.resolve(".cache/lockstep")).resolve(engine.getFileName()));
        Files.createSymbolicLink(home.resolve("link"), install.resolve("bin/lockstep"));
        run(new ProcessBuilder("chmod", "-R", "a-w", install.toString()));
        if (AS_ROOT) {
            run(new ProcessBuilder("chmod", "a+rx", folder.toString()));
            run(new ProcessBuilder("chown", "-hR", "65534", home.toString()));
        }
    }

    @Test
    void theReadmesCommandsWork() throws Exception {
        Map<Boolean, List<String>> blocks = Pattern.compile("(?s)```sh\n(.*?)```")
                .matcher(Files.readString(install.resolve("README.md")))
                .results()
                .map(block -> block.group(1))
                .collect(Collectors.partitioningBy(block -> block.startsWith("mvn ")));
        assertThat(blocks.get(true))
                .as("what is left to the build itself")
                .containsExactly("mvn verify\n", "mvn -DskipTests package\n");

        String output = asUser(THIS_JDK, "trap 'lockstep down' EXIT\n" + String.join("", blocks.get(false)));

        assertThat(output)
                .containsSubsequence(
                        "A first deploy",
                        "No change, no DDL",
                        "One edit",
                        "Exact catch-up",
                        "All 10 claims hold",
                        "Its console is at",
                        "3 to create",
                        "Done: 3 created",
                        "2026-05-07",
                        "No drift",
                        "The pipeline is down")
                .doesNotContain("WARN", "Exception", "Building");

        Path archives = home.resolve(".cache/lockstep/archives");
        Awaitility.await()
                .atMost(Duration.ofMinutes(5))
                .untilAsserted(() -> assertThat(archives)
                        .isDirectoryContaining("glob:**.jsa")
                        .isDirectoryNotContaining("glob:**.making"));
        // With this option, a JVM refuses to start on an archive that does not fit.
        assertThat(asUser(THIS_JDK, "LOCKSTEP_JAVA_OPTS='-Xshare:on -XX:+PrintCommandLineFlags' ~/link --version"))
                .contains("-XX:SharedArchiveFile=" + archives, NAME.replaceFirst("-", " "));
    }

    @Test
    void itDeploysOnTheNewestJdkHere() throws Exception {
        Optional<Path> newest = Optional.empty();
        if (Files.isDirectory(Path.of("/usr/lib/jvm"))) {
            try (Stream<Path> jdks = Files.list(Path.of("/usr/lib/jvm"))) {
                newest = jdks.filter(jdk -> feature(jdk) > Runtime.version().feature())
                        .max(Comparator.comparingInt(ReleaseTest::feature));
            }
        }
        assumeTrue(newest.isPresent(), "there is a newer JDK under /usr/lib/jvm");

        // The variable spares it a second class archive.
        assertThat(asUser(newest.get(), "export LOCKSTEP_BUILDING=1; cd; ./link init newer; cd newer; ../link apply"))
                .contains("Done: 3 created")
                .doesNotContain("WARN", "Exception");
    }

    private static int feature(Path jdk) {
        try {
            return Pattern.compile("JAVA_VERSION=\"(\\d+)")
                    .matcher(Files.readString(jdk.resolve("release")))
                    .results()
                    .mapToInt(version -> Integer.parseInt(version.group(1)))
                    .findFirst()
                    .orElse(0);
        } catch (IOException noJdk) {
            return 0;
        }
    }

    private static String asUser(Path jdk, String script) throws Exception {
        List<String> command = new ArrayList<>(
                AS_ROOT ? List.of("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups") : List.of());
        command.addAll(List.of("sh", "-ec", script));
        ProcessBuilder shell = new ProcessBuilder(command).directory(install.toFile());
        shell.environment().clear();
        shell.environment()
                .putAll(Map.of("HOME", home.toString(), "JAVA_HOME", jdk.toString(), "PATH", "/usr/bin:/bin"));
        return run(shell);
    }

    private static String run(ProcessBuilder program) throws Exception {
        Path output = Files.createTempFile(folder, "output", "");
        Process process = program.redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            assertThat(process.waitFor(10, TimeUnit.MINUTES) && process.exitValue() == 0)
                    .as("%s succeeds:%n%s", program.command(), Files.readString(output))
                    .isTrue();
            return Files.readString(output);
        } finally {
            process.destroy();
        }
    }
}
