package dev.lockstep.cli.show;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** A line of output, in styled pieces. Nothing in a piece can steer the terminal. */
public final class Text {
    private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}&&[^\n\t]]");

    private final List<Piece> pieces = new ArrayList<>();

    private record Piece(Style style, String text) {}

    public static Text of(String text) {
        return of(Style.PLAIN, text);
    }

    public static Text of(Style style, String text) {
        return new Text().add(style, text);
    }

    public Text add(String text) {
        return add(Style.PLAIN, text);
    }

    public Text add(Style style, String text) {
        pieces.add(new Piece(style, CONTROL.matcher(text.replace("\r\n", "\n")).replaceAll("\ufffd")));
        return this;
    }

    String render(boolean colour) {
        StringBuilder line = new StringBuilder();
        pieces.forEach(piece -> line.append(colour ? piece.style().paint(piece.text()) : piece.text()));
        return line.toString();
    }
}
