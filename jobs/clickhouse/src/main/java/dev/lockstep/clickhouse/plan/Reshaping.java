package dev.lockstep.clickhouse.plan;

import dev.lockstep.clickhouse.catalog.Details;
import dev.lockstep.clickhouse.catalog.Stored;
import dev.lockstep.clickhouse.model.Shape;
import dev.lockstep.clickhouse.sql.Code;
import dev.lockstep.clickhouse.sql.Engine;
import dev.lockstep.clickhouse.sql.Spelling;
import dev.lockstep.clickhouse.sql.Sql;
import dev.lockstep.events.Change;
import dev.lockstep.events.Mark;
import dev.lockstep.events.ObservedColumn;
import dev.lockstep.events.RelationName;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** How a table differs from a model's shape, apart from its columns' names and types, and the ALTERs for that. */
public final class Reshaping {
    private final Subject subject;
    private final Shape shape;
    private final Stored table;
    private final Comparison comparison;
    private final List<Change> structural = new ArrayList<>();
    private final List<Change> alterable = new ArrayList<>();
    private final List<String> commands = new ArrayList<>();

    public Reshaping(Subject subject, Shape shape, Stored table) {
        this.subject = subject;
        this.shape = shape;
        this.table = table;
        this.comparison = new Comparison(subject);
        compareStructure();
        Set<String> parts = new TreeSet<>(shape.parts().keySet());
        parts.addAll(Details.names(table.detail(Details.DECLARED)));
        parts.removeAll(Shape.KEYS);
        parts.forEach(this::compare);
        shape.columns().forEach(column -> table.column(column.name()).ifPresent(stored -> compare(column, stored)));
    }

    /** Records in the mark which parts are the model's to remove. */
    public static Mark declaring(Mark mark, Shape shape) {
        Set<String> parts = new TreeSet<>(shape.parts().keySet());
        parts.removeAll(Shape.KEYS);
        return Details.with(mark, Details.DECLARED, Details.ofNames(parts));
    }

    /** Differences in the engine or a key, which take a new table. */
    public List<Change> structural() {
        return structural;
    }

    public List<Change> all() {
        return Stream.concat(structural.stream(), alterable.stream()).toList();
    }

    public void alter(Optional<RelationName> refresher) {
        alterable.forEach(subject.draft()::change);
        // The server refuses to mix settings with other commands.
        commands.forEach(command -> subject.draft().alter(table.name(), List.of(command), refresher));
    }

    private void compareStructure() {
        if (!comparison.same(
                "SELECT %s", Engine.of(shape.engine()).plain(), table.engine().plain())) {
            structural.add(new Change("engine", "", table.attribute("engine"), shape.engine()));
        }
        for (String key : Shape.KEYS) {
            String wanted = key(key, name -> shape.parts().getOrDefault(name, ""));
            String stored = key(key, table::attribute);
            boolean implied = key.equals("primary_key")
                    && !shape.parts().containsKey(key)
                    && table.attribute(key).isEmpty();
            if (!implied && !comparison.same("SELECT %s", wanted, stored)) {
                structural.add(new Change(key, "", stored.isEmpty() ? "()" : stored, wanted.isEmpty() ? "()" : wanted));
            }
        }
    }

    private static String key(String key, UnaryOperator<String> parts) {
        String text = parts.apply(key);
        Code code = Code.of(text.isEmpty() && key.equals("primary_key") ? parts.apply("order_by") : text);
        return (code.is(0, "tuple", "(") ? code.from(1) : code).bare().text();
    }

    private void compare(String part) {
        String wanted = shape.parts().getOrDefault(part, "");
        String stored = table.attribute(part);
        String name = part.substring(part.indexOf('.') + 1);
        if (part.startsWith("setting.")) {
            if (!setting(wanted).equals(setting(stored)) && !(wanted.isEmpty() && name.equals("index_granularity"))) {
                (name.equals("index_granularity") ? structural : alterable)
                        .add(change("setting", name, stored, wanted));
                commands.add(wanted.isEmpty() ? "RESET SETTING " + name : "MODIFY SETTING " + name + " = " + wanted);
            }
        } else if (part.equals("ttl")) {
            if (!comparison.same("ALTER TABLE t MODIFY TTL %s", wanted, stored)) {
                alterable.add(change("ttl", "", stored, wanted));
                commands.add(wanted.isEmpty() ? "REMOVE TTL" : "MODIFY TTL " + wanted);
            }
        } else {
            String kind = part.substring(0, part.indexOf('.'));
            if (!comparison.same("ALTER TABLE t ADD " + kind + " x %s", wanted, stored)) {
                alterable.add(change(kind, name, stored, wanted));
                replaceElement(Shape.element(part), stored, wanted);
            }
        }
    }

    private void replaceElement(String element, String stored, String wanted) {
        if (!stored.isEmpty()) {
            commands.add("DROP " + element);
        }
        if (!wanted.isEmpty()) {
            commands.add("ADD " + element + " " + wanted
                    + (element.startsWith("CONSTRAINT") ? "" : ", MATERIALIZE " + element));
        }
    }

    private void compare(Shape.Column column, ObservedColumn stored) {
        String modify = "MODIFY COLUMN " + Sql.identifier(column.name());
        String codec = stored.getAttributes().getOrDefault("codec", "");
        if (!sameCodecs(column.codec(), codec)) {
            alterable.add(change("codec of", column.name(), codec, column.codec()));
            commands.add(modify + (column.codec().isEmpty() ? " REMOVE CODEC" : " CODEC(" + column.codec() + ")"));
        }
        String ttl = stored.getAttributes().getOrDefault("ttl", "");
        if (!comparison.same("SELECT %s", column.ttl(), ttl)) {
            alterable.add(change("ttl of", column.name(), ttl, column.ttl()));
            commands.add(modify + (column.ttl().isEmpty() ? " REMOVE TTL" : " TTL " + column.ttl()));
        }
    }

    /** The server fills in the arguments that a codec is given none for. */
    private static boolean sameCodecs(String wanted, String stored) {
        List<Code> left = Code.of(wanted).split(",");
        List<Code> right = Code.of(stored).split(",");
        return left.size() == right.size()
                && IntStream.range(0, left.size())
                        .allMatch(at -> left.get(at).size() == 1
                                ? right.get(at).is(0, left.get(at).value(0))
                                : Spelling.same(
                                        left.get(at).text(), right.get(at).text()));
    }

    private static String setting(String value) {
        Code code = Code.of(value);
        String plain = code.size() == 1 ? code.value(0) : value;
        return plain.equalsIgnoreCase("true") ? "1" : plain.equalsIgnoreCase("false") ? "0" : plain;
    }

    private static Change change(String kind, String subject, String before, String after) {
        return new Change(kind, subject, before.isEmpty() ? null : before, after.isEmpty() ? null : after);
    }
}
