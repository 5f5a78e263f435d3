package dev.lockstep.core.model;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.lockstep.events.Mark;
import dev.lockstep.events.ObservedRelation;
import dev.lockstep.events.RelationName;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The one line of text in which a warehouse keeps a {@link Mark}:
 * {@code lockstep:1 RELATION MODEL PROJECT DEFINITION BUILD PARENTS done|pending [KEY=VALUE ...]}. Each part is
 * URL-encoded, and MODEL is {@code =} when it is the relation itself.
 */
public final class Marks {
    private static final String PREFIX = "lockstep:1";
    private static final int FIELDS = 8;

    private Marks() {}

    public static String format(Mark mark) {
        List<String> parts = new ArrayList<>(List.of(
                PREFIX,
                encode(mark.getRelation()),
                mark.getModel().equals(mark.getRelation()) ? "=" : encode(mark.getModel()),
                encode(mark.getProject()),
                encode(mark.getDefinition()),
                encode(mark.getBuild()),
                encode(mark.getParents()),
                mark.getDone() ? "done" : "pending"));
        new TreeMap<>(mark.getDetail()).forEach((key, value) -> parts.add(encode(key) + "=" + encode(value)));
        return String.join(" ", parts);
    }

    /** Empty when the line is not a mark. */
    public static Optional<Mark> parse(String line) {
        String[] parts = line.split(" ", -1);
        if (parts.length < FIELDS || !parts[0].equals(PREFIX) || !parts[7].matches("done|pending")) {
            return Optional.empty();
        }
        try {
            Map<String, String> detail = new TreeMap<>();
            for (String entry : Arrays.asList(parts).subList(FIELDS, parts.length)) {
                String[] pair = split(entry, "=", 2);
                detail.put(decode(pair[0]), decode(pair[1]));
            }
            RelationName relation = relation(parts[1]);
            return Optional.of(new Mark(
                    relation,
                    parts[2].equals("=") ? relation : relation(parts[2]),
                    decode(parts[3]),
                    decode(parts[4]),
                    decode(parts[5]),
                    decode(parts[6]),
                    parts[7].equals("done"),
                    detail));
        } catch (IllegalArgumentException e) {
            return Optional.empty();
        }
    }

    /** The relation's mark, unless it came with a copy or a rename of another relation. */
    public static Optional<Mark> own(ObservedRelation relation) {
        return Optional.ofNullable(relation.getMark())
                .filter(mark -> mark.getRelation().equals(relation.getName()));
    }

    private static RelationName relation(String text) {
        String[] parts = split(text, "/", 3);
        return new RelationName(decode(parts[0]), decode(parts[1]), decode(parts[2]));
    }

    private static String[] split(String text, String separator, int count) {
        String[] parts = text.split(separator, -1);
        if (parts.length != count) {
            throw new IllegalArgumentException(text);
        }
        return parts;
    }

    private static String encode(RelationName relation) {
        return Stream.of(relation.getCatalog(), relation.getSchemaName(), relation.getName())
                .map(Marks::encode)
                .collect(joining("/"));
    }

    private static String encode(String text) {
        return URLEncoder.encode(text, UTF_8);
    }

    private static String decode(String text) {
        return URLDecoder.decode(text, UTF_8);
    }
}
