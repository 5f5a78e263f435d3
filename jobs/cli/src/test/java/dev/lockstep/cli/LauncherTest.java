package dev.lockstep.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.embedded.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The scripts of a clone, with a mvn and a java that only say how they were called: a build cannot run within a build. */
class LauncherTest {
    @TempDir
    Path folder;

    private Path root;
    private Path link;

    @BeforeEach
    void install() throws IOException {
        root = Files.createDirectories(folder.toRealPath().resolve("my tools/lock step"));
        Files.createDirectory(root.resolve("bin"));
        Files.createDirectory(root.resolve("libexec"));
        Files.createDirectory(root.resolve("jobs"));
        for (String script :
                List.of("bin/lockstep", "libexec/build", "libexec/common.sh", "libexec/tune", "libexec/classes.gz")) {
            Files.copy(Cli.ROOT.resolve(script), root.resolve(script), COPY_ATTRIBUTES);
        }
        program("mvn", "echo \"$*\" >> builds; [ ! -e broken ] || { echo 'cannot find symbol'; exit 1; }");
        java("17.0.15");
        link = Files.createSymbolicLink(folder.resolve("link"), Path.of("my tools/lock step/bin/lockstep"));
    }

    @Test
    void worksThroughALinkFromAnyFolderAndBuildsOnlyWhenSourcesAreNewer() throws Exception {
        Path source =
                Files.createDirectories(root.resolve("jobs/core/src/main")).resolve("Some.java");
        Files.createFile(source);
        Cli.Result first = launch("sql", "select  *", "").exits(3);
        assertThat(first.err()).contains("Building Lockstep");
        assertThat(first.out().lines())
                .startsWith(folder.toRealPath().toString(), "UTF-8")
                .contains("-Dlockstep.root=" + root)
                .endsWith("dev.lockstep.cli.Main", "sql", "select  *", "");

        assertThat(launch("status").err()).isEmpty();
        assertThat(Files.readAllLines(root.resolve("builds")))
                .singleElement()
                .asString()
                .contains("-Dquick", "-pl jobs/cli");

        Files.setLastModifiedTime(source, FileTime.from(Instant.now().plusSeconds(60)));
        launch("status");
        assertThat(Files.readAllLines(root.resolve("builds"))).hasSize(2);
    }

    @Test
    void aFailedBuildIsShownAndTriedAgain() throws Exception {
        Files.createFile(root.resolve("broken"));
        Cli.Result failed = launch("status").exits(2);
        assertThat(failed.out()).isEmpty();
        assertThat(failed.err()).contains("cannot find symbol", "the build failed");

        Files.delete(root.resolve("broken"));
        assertThat(launch("status").exits(3).err()).contains("Building Lockstep");
    }

    @Test
    void aCacheThatTakesNoLinkStopsNoCommand() throws Exception {
        launch("status").exits(3);
        program("ln", "exit 1");
        PrivateFiles.delete(folder.resolve("cache"));

        assertThat(launch("status").exits(3).err()).contains("cannot make a symbolic link");
    }

    @Test
    void anOldJavaIsNamedBeforeAnythingIsBuilt() throws Exception {
        java("1.8.0_392");

        assertThat(launch("status").exits(2).err()).contains("needs Java 17 or later", "is Java 8;");
        assertThat(root.resolve("builds")).doesNotExist();
    }

    private void java(String version) throws IOException {
        program("java", """
                [ "$1" != -version ] || { echo 'openjdk version "%s" 2025-04-15' >&2; exit; }
                pwd -P; locale charmap; printf '%%s\\n' "$@"; exit 3""".formatted(version));
    }

    private void program(String name, String script) throws IOException {
        Path file = Files.createDirectories(folder.resolve("jdk/bin")).resolve(name);
        Files.writeString(file, "#!/bin/sh\n" + script + "\n");
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwx------"));
    }

    private Cli.Result launch(String... arguments) throws Exception {
        List<String> command = new ArrayList<>(List.of(link.toString()));
        command.addAll(List.of(arguments));
        ProcessBuilder launcher = new ProcessBuilder(command).directory(folder.toFile());
        launcher.environment().put("JAVA_HOME", folder.resolve("jdk").toString());
        launcher.environment().remove("LOCKSTEP_BUILDING");
        launcher.environment().put("LOCKSTEP_CACHE", folder.resolve("cache").toString());
        launcher.environment().put("LC_ALL", "C");
        launcher.environment().merge("PATH", folder.resolve("jdk/bin").toString(), (rest, first) -> first + ":" + rest);
        Process process = launcher.start();
        String out = new String(process.getInputStream().readAllBytes(), UTF_8);
        String err = new String(process.getErrorStream().readAllBytes(), UTF_8);
        return new Cli.Result(process.waitFor(), out, err);
    }
}
