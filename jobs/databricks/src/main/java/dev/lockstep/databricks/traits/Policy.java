package dev.lockstep.databricks.traits;

import static dev.lockstep.databricks.sql.Sql.SQL;
import static java.util.stream.Collectors.joining;

import dev.lockstep.databricks.sql.Sql;
import dev.lockstep.databricks.sql.Syntax;
import java.util.List;
import java.util.stream.Stream;

/**
 * A mask on a column or, when {@code column} is empty, the table's row filter.
 *
 * @param function catalog, schema and name
 * @param arguments as SQL: each a column in backticks, or a literal
 */
public record Policy(String column, List<String> function, List<String> arguments) implements Trait {
    /** One spelling for an argument, whether a model or the catalog gave it. */
    public static String argument(String text) {
        if (text.startsWith("'") || text.startsWith("\"")) {
            return SQL.literal(Syntax.text(text));
        }
        return text.matches("(?i)-?\\d+(\\.\\d+)?|true|false|null")
                ? Sql.fold(text)
                : SQL.identifier(Sql.fold(Syntax.name(text)));
    }

    @Override
    public String kind() {
        return column.isEmpty() ? "row filter" : "mask";
    }

    @Override
    public String subject() {
        return column;
    }

    @Override
    public String show() {
        return String.join(".", function) + list();
    }

    @Override
    public List<String> columns() {
        return Stream.concat(
                        Stream.of(column).filter(name -> !name.isEmpty()),
                        arguments.stream().filter(text -> text.startsWith("`")).map(Syntax::name))
                .toList();
    }

    @Override
    public String add(Target target) {
        return column.isEmpty()
                ? target.alter() + " SET ROW FILTER " + SQL.path(function) + " ON " + list()
                : target.alterColumn(column) + " SET MASK " + SQL.path(function)
                        + (arguments.isEmpty() ? "" : " USING COLUMNS " + list());
    }

    @Override
    public String remove(Target target) {
        return column.isEmpty() ? target.alter() + " DROP ROW FILTER" : target.alterColumn(column) + " DROP MASK";
    }

    /** A row filter as a condition. */
    public String call() {
        return SQL.path(function) + list();
    }

    private String list() {
        return arguments.stream().collect(joining(", ", "(", ")"));
    }
}
