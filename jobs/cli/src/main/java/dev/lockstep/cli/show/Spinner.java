package dev.lockstep.cli.show;

import dev.lockstep.history.Words;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Timer;
import java.util.TimerTask;
import java.util.function.Supplier;

/** Keeps a moving line, and any details below it, at the bottom of a terminal. Elsewhere it shows nothing. */
public final class Spinner implements AutoCloseable {
    private static final String FRAMES = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
    private static final long FRAME_MILLIS = 100;

    private final Screen screen;
    private final Timer timer = new Timer("spinner", true);
    private final long start = System.nanoTime();
    private boolean closed;

    record View(String headline, List<Text> details) {}

    Spinner(Screen screen, Supplier<View> view) {
        this.screen = screen;
        if (screen.isLive()) {
            TimerTask frame = new TimerTask() {
                @Override
                public void run() {
                    draw(view.get());
                }
            };
            timer.schedule(frame, FRAME_MILLIS, FRAME_MILLIS);
        }
    }

    public static Spinner of(Screen screen, String headline) {
        return new Spinner(screen, () -> new View(headline, List.of()));
    }

    @Override
    public synchronized void close() {
        closed = true;
        timer.cancel();
        screen.live(List.of());
    }

    private synchronized void draw(View view) {
        if (!closed) {
            Duration elapsed = Duration.ofNanos(System.nanoTime() - start);
            char frame = FRAMES.charAt((int) (elapsed.toMillis() / FRAME_MILLIS % FRAMES.length()));
            List<Text> lines = new ArrayList<>();
            lines.add(Text.of(Style.GREEN, frame + " ")
                    .add(Words.oneLine(view.headline()))
                    .add(Style.FAINT, "  " + Words.of(elapsed)));
            lines.addAll(view.details());
            screen.live(lines);
        }
    }
}
