package dev.lockstep.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The home is on a small file system in memory, which only this test's processes can see. */
class FullDiskTest {
    @TempDir
    Path folder;

    private Process namespace;

    @Test
    void aFullDiskIsNamedAndLosesNothing() throws Exception {
        Path disk = Files.createDirectory(folder.resolve("disk"));
        String mount = "unshare -Urm sh -c 'mount -t tmpfs -o size=64m small \"$0\" && echo ready && cat' \"$0\"";
        namespace = new ProcessBuilder("sh", "-c", "exec " + mount, disk.toString()).start();
        assumeTrue("ready".equals(namespace.inputReader().readLine()), "this system allows no private mount");
        Cli cli = new Cli(disk.resolve("home"));
        Path filler = Path.of("/proc/" + namespace.pid() + "/root" + disk, "filler");
        Sketch project = Sketch.in(folder, "full").table("counted", "select number as n from numbers(1000)");
        try {
            fill(filler);
            assertThat(run(cli, "apply", project).exits(2).out()).contains("is full");
            Files.delete(filler);

            run(cli, "up", project).exits(0);
            assertThat(filler.resolveSibling("home/.gitignore")).exists();
            run(cli, "apply", project).exits(0);
            fill(filler);
            // Longer than the free end of any page that Kafka has.
            String noise = Stream.generate(UUID::randomUUID)
                    .limit(500)
                    .map(UUID::toString)
                    .collect(Collectors.joining());
            project.table("counted", "select number as n from numbers(2000) where '" + noise + "' != ''");
            assertThat(run(cli, "apply", project).exits(2).out())
                    .contains("is full")
                    .doesNotContain("Exception");
            Files.delete(filler);

            run(cli, "up", project).exits(0);
            assertThat(run(cli, "apply", project).exits(0).out()).contains("1 rebuilt");
            assertThat(run(cli, "sql", project, "SELECT count() FROM full.counted; SHOW TABLES FROM full")
                            .out())
                    .isEqualTo("2000\ncounted\n");
        } finally {
            run(cli, "down");
            namespace.getOutputStream().close();
        }
    }

    private static void fill(Path file) {
        assertThatThrownBy(() -> Files.write(file, new byte[65 << 20])).isInstanceOf(IOException.class);
    }

    private Cli.Result run(Cli cli, Object... words) throws Exception {
        Path output = folder.resolve("output");
        ProcessBuilder command = cli.process(output, words);
        command.command()
                .addAll(0, List.of("nsenter", "-t", "" + namespace.pid(), "-U", "-m", "--preserve-credentials"));
        int code = command.start().waitFor();
        return new Cli.Result(code, Files.readString(output), "");
    }
}
