package dev.lockstep.databricks.traits;

import static dev.lockstep.databricks.sql.Sql.SQL;
import static java.util.stream.Collectors.joining;

import dev.lockstep.databricks.sql.Syntax;
import java.util.List;

/** Liquid clustering by columns or fields of them. With no keys it is AUTO, whose keys are the server's business. */
public record Clustering(List<List<String>> keys) implements Trait {
    public static Clustering by(List<String> names) {
        return new Clustering(names.stream().map(Syntax::path).toList());
    }

    public String clause() {
        return "CLUSTER BY " + show();
    }

    @Override
    public String kind() {
        return "clustering";
    }

    @Override
    public String subject() {
        return "";
    }

    @Override
    public String show() {
        return keys.isEmpty() ? "AUTO" : keys.stream().map(SQL::path).collect(joining(", ", "(", ")"));
    }

    @Override
    public List<String> columns() {
        return keys.stream().map(key -> key.get(0)).toList();
    }

    @Override
    public String add(Target target) {
        return target.alter() + " " + clause();
    }

    @Override
    public String remove(Target target) {
        return target.alter() + " CLUSTER BY NONE";
    }
}
