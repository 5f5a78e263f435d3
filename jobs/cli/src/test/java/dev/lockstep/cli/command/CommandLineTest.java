package dev.lockstep.cli.command;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.lockstep.cli.work.Exit;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class CommandLineTest {
    @Test
    void theManualHasOneRowForEachCommandOptionAndExitCode() throws IOException {
        Set<String> expected = new TreeSet<>();
        Commands.parser("").getSubcommands().forEach((name, command) -> {
            expected.add(name);
            command.getCommandSpec().options().forEach(option -> expected.add(option.longestName()));
        });
        for (Exit exit : Exit.values()) {
            expected.add(Integer.toString(exit.code()));
        }
        String manual = Files.readString(Path.of(System.getProperty("lockstep.root"), "docs/commands.md"));
        List<String> rows = Pattern.compile("(?m)^\\| `([-a-z0-9]+)[ `]")
                .matcher(manual.substring(0, manual.indexOf("## JSON")))
                .results()
                .map(row -> row.group(1))
                .toList();
        assertThat(rows).containsExactlyInAnyOrderElementsOf(expected);
    }

    @Test
    void timesAreInUtcUnlessTheySayOtherwise() {
        Times times = new Times();
        assertThat(times.convert("2026-05-01")).isEqualTo("2026-05-01T00:00:00Z");
        assertThat(times.convert("2026-05-01 09:30")).isEqualTo("2026-05-01T09:30:00Z");
        assertThat(times.convert("2026-05-01T09:30:00.5+02:00")).isEqualTo("2026-05-01T07:30:00.5Z");
        assertThat(times.convert("90m")).isCloseTo(Instant.now().minusSeconds(5400), within(1, ChronoUnit.MINUTES));
    }
}
