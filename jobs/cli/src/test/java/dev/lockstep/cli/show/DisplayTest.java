package dev.lockstep.cli.show;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.events.Change;
import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class DisplayTest {
    @Test
    void aSmallChangeTakesOneLine() {
        assertThat(diff(new Change("column", "total", null, "UInt64"))).containsExactly("+ column total: UInt64");
        assertThat(diff(new Change("column", "total", "UInt64", null))).containsExactly("- column total: UInt64");
        assertThat(diff(new Change("engine", "", "Log", "Memory"))).containsExactly("~ engine: Log -> Memory");
        assertThat(diff(new Change("comment", "", "old", ""))).containsExactly("~ comment: old -> (empty)");
    }

    @Test
    void aQueryShowsItsChangedLinesAmongTheirNeighbours() {
        assertThat(diff(new Change("query", "", "a\nb\nc\nd\ne\nf\ng\nh\ni", "a\nB\nc\nd\ne\nf\ng\nh\ni\nj")))
                .containsExactly(
                        "~ query",
                        "      a",
                        "    - b",
                        "    + B",
                        "      c",
                        "      d",
                        "      ...",
                        "      h",
                        "      i",
                        "    + j");
    }

    @Test
    void linesScrollAboveTheLiveOnesAndUsersTextCannotSteerTheTerminal() {
        ByteArrayOutputStream both = new ByteArrayOutputStream();
        Screen screen = new Screen(both, both, new Screen.Terminal(true, true, false));
        screen.live(List.of(Text.of("working")));
        screen.print("a\u001b[2Jb");
        screen.live(List.of());

        String live = "\u001b[?7lworking\u001b[?7h\n";
        String erase = "\r\u001b[1A\u001b[J";
        assertThat(both.toString(UTF_8)).isEqualTo(live + erase + "a\ufffd[2Jb\n" + live + erase);
    }

    @Test
    void ciGetsPlainLinesEvenOnATerminal() {
        assertThat(Screen.Terminal.of("out,err", Map.of("TERM", "xterm")))
                .isEqualTo(new Screen.Terminal(true, true, true));
        assertThat(Screen.Terminal.of("out,err", Map.of("TERM", "xterm", "CI", "true", "NO_COLOR", "1")))
                .isEqualTo(new Screen.Terminal(true, false, false));
    }

    private static List<String> diff(Change change) {
        return Results.changes(List.of(change)).stream()
                .map(line -> line.render(false).substring(4))
                .toList();
    }
}
