package dev.lockstep.cli.show;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.io.BufferedWriter;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.util.List;
import java.util.Map;

/**
 * A command's output. Results go to standard output and remarks to standard error. On a terminal, a few lines at the
 * bottom can be redrawn while others scroll past above them. Safe for many threads.
 */
public final class Screen {
    private final PrintWriter out;
    private final PrintWriter err;
    private final Terminal terminal;
    private boolean json;
    private boolean documented;
    private String closing = "";
    private List<Text> live = List.of();

    /** Which streams are terminals, and whether the user wants colour. */
    public record Terminal(boolean out, boolean err, boolean colour) {
        public static final Terminal NONE = new Terminal(false, false, false);

        /** Java 17 cannot tell one stream from the other, so the launcher lists them. */
        public static Terminal of(String streams, Map<String, String> environment) {
            boolean dumb = environment.getOrDefault("TERM", "dumb").equals("dumb");
            return new Terminal(
                    streams.contains("out"),
                    streams.contains("err") && !dumb && !environment.containsKey("CI"),
                    !dumb && environment.getOrDefault("NO_COLOR", "").isEmpty());
        }
    }

    public Screen(OutputStream out, OutputStream err, Terminal terminal) {
        this(
                new PrintWriter(new BufferedWriter(new OutputStreamWriter(out, UTF_8), 1 << 16)),
                new PrintWriter(err, false, UTF_8),
                terminal);
    }

    private Screen(PrintWriter out, PrintWriter err, Terminal terminal) {
        this.out = out;
        this.err = err;
        this.terminal = terminal;
    }

    /** A screen on which nothing prints JSON, and which leaves a reserved standard output alone. */
    public synchronized Screen forPeople() {
        return json ? new Screen(err, err, new Terminal(terminal.err(), terminal.err(), terminal.colour())) : this;
    }

    /** Keeps standard output for one JSON document. Lines meant for people go to standard error from now on. */
    public synchronized void reserveForJson() {
        json = true;
    }

    public synchronized boolean json() {
        return json;
    }

    public boolean isLive() {
        return terminal.err();
    }

    public boolean isPiped() {
        return !terminal.out();
    }

    public void print(String line) {
        print(Text.of(line));
    }

    public void print(Text line) {
        print(List.of(line));
    }

    public synchronized void print(List<Text> lines) {
        write(json ? err : out, json ? terminal.err() : terminal.out(), lines);
    }

    public synchronized void remark(Text line) {
        write(err, terminal.err(), List.of(line));
    }

    public synchronized void document(JsonNode document) {
        live(List.of());
        PrintWriter raw = raw();
        raw.println(document.toPrettyString());
        raw.flush();
    }

    /** Standard output as it is, for data. The caller flushes. */
    public synchronized PrintWriter raw() {
        live(List.of());
        documented = true;
        return out;
    }

    public synchronized PrintWriter rawError() {
        return err;
    }

    /** Writes part of a JSON object. {@code closing} is the text that would end its last value. */
    public synchronized void stream(String part, String closing) {
        raw().print(part);
        this.closing = closing;
    }

    /** Ends the object that was streamed. */
    public synchronized void endStream() {
        out.println(closing + "}");
        out.flush();
        closing = "";
    }

    /** Puts the error into the JSON output, so that it stays one whole document. */
    public synchronized void fail(String message) {
        if (!closing.isEmpty()) {
            closing += ", \"error\": " + TextNode.valueOf(message);
            endStream();
        } else if (json && !documented) {
            document(Documents.object().put("error", message));
        }
    }

    public synchronized void flush() {
        out.flush();
    }

    /** True once whoever read standard output has gone, as {@code head} does. */
    public synchronized boolean isClosed() {
        return out.checkError();
    }

    /** Replaces the lines at the bottom of a terminal. Each must be a single line. */
    public synchronized void live(List<Text> lines) {
        if (terminal.err() && !(lines.isEmpty() && live.isEmpty())) {
            erase();
            live = List.copyOf(lines);
            draw();
        }
    }

    private void write(PrintWriter stream, boolean toTerminal, List<Text> lines) {
        erase();
        err.flush();
        lines.forEach(line -> stream.println(line.render(toTerminal && terminal.colour())));
        stream.flush();
        draw();
    }

    private void erase() {
        if (!live.isEmpty()) {
            err.print("\r\u001b[" + live.size() + "A\u001b[J");
        }
    }

    /** With wrapping off, the terminal cuts long lines itself, so that each takes one row at any width. */
    private void draw() {
        live.forEach(line -> err.print("\u001b[?7l" + line.render(terminal.colour()) + "\u001b[?7h\n"));
        err.flush();
    }
}
