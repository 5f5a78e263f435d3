package dev.lockstep.databricks.sql;

import static dev.lockstep.databricks.sql.Sql.SQL;

import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** A column, with its type as DESCRIBE QUERY spells it: {@code struct<a:int,b:decimal(9,2)>}. */
public record Column(String name, String type) {
    private static final Pattern FIELD = Pattern.compile("(?<=[<,])([^:<>,]+):");
    private static final Pattern TEXT_TYPE =
            Pattern.compile("(?i)\\b(string\\b(?!`?\\s*:)|(var)?char(acter)?\\s*\\([\\s\\d]+\\))");
    private static final Pattern COLLATION = Pattern.compile(" collate [\\w.]+");
    private static final String UNBOUNDED = "string";

    /** The columns in order, by their names in lower case. */
    public static Map<String, Column> index(List<Column> columns) {
        Map<String, Column> index = new LinkedHashMap<>();
        columns.forEach(column -> index.put(column.key(), column));
        return index;
    }

    public String key() {
        return Sql.fold(name);
    }

    /** The type for comparing. It has no lengths: a query is described without those that a table made from it gets. */
    public String shape() {
        return TEXT_TYPE
                .matcher(Sql.fold(type)
                        .replace("collate system.builtin.", "collate ")
                        .replaceAll(" collate utf8_binary\\b", ""))
                .replaceAll(UNBOUNDED);
    }

    public Column withoutLengths() {
        return new Column(name, TEXT_TYPE.matcher(type).replaceAll(UNBOUNDED));
    }

    public Column withoutCollation() {
        return new Column(name, COLLATION.matcher(shape()).replaceAll(""));
    }

    /** The length of a {@code char} or {@code varchar} column. */
    public Optional<Long> length() {
        Matcher text = TEXT_TYPE.matcher(type);
        return text.lookingAt() && !text.group().equalsIgnoreCase(UNBOUNDED)
                ? Optional.of(Long.parseLong(text.group().replaceAll("\\D", "")))
                : Optional.empty();
    }

    /** Whether both limit some text, at any depth, and do so differently. */
    public boolean lengthDiffers(Column other) {
        return anyText(
                other, (own, theirs) -> !own.equals(UNBOUNDED) && !theirs.equals(UNBOUNDED) && !own.equals(theirs));
    }

    /** Whether this limits some text that {@code other} does not. */
    public boolean limitsMoreThan(Column other) {
        return anyText(other, (own, theirs) -> !own.equals(UNBOUNDED) && theirs.equals(UNBOUNDED));
    }

    /** With the lengths of {@code other}, whose type may be spelled as a user would. */
    public Column withLengthsOf(Column other) {
        Iterator<String> texts = other.texts().iterator();
        return new Column(
                name, TEXT_TYPE.matcher(type).replaceAll(own -> texts.hasNext() ? texts.next() : own.group()));
    }

    public boolean sameType(Column other) {
        return shape().equals(other.shape());
    }

    /** The type as a statement needs it, with the names of fields quoted. */
    public String sqlType() {
        return FIELD.matcher(type)
                .replaceAll(field -> Matcher.quoteReplacement(SQL.identifier(Syntax.name(field.group(1))) + ":"));
    }

    public String definition() {
        return SQL.identifier(name) + " " + sqlType();
    }

    private boolean anyText(Column other, BiPredicate<String, String> test) {
        List<String> own = texts();
        List<String> theirs = other.texts();
        return own.size() == theirs.size()
                && IntStream.range(0, own.size()).anyMatch(at -> test.test(own.get(at), theirs.get(at)));
    }

    private List<String> texts() {
        return TEXT_TYPE
                .matcher(type)
                .results()
                .map(text -> Sql.fold(text.group()).replaceAll("acter|\\s", ""))
                .toList();
    }
}
