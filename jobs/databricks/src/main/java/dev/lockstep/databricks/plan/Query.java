package dev.lockstep.databricks.plan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.lockstep.databricks.catalog.Existing;
import dev.lockstep.databricks.sql.Actions;
import dev.lockstep.databricks.sql.Column;
import dev.lockstep.databricks.sql.Sql;
import dev.lockstep.databricks.sql.Syntax;
import dev.lockstep.events.Answer;
import dev.lockstep.events.Probe;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.zip.CRC32;

/**
 * A form of the model's query, with the columns that the warehouse says it gives.
 *
 * @param checksum of the columns as they were described, which a statement can work out too; empty when they were not
 */
record Query(String sql, List<Column> columns, String checksum) {
    Query(String sql, List<Column> columns) {
        this(sql, columns, "");
    }

    static Query full(Job job) {
        return described(job, job.task().model().getSql());
    }

    static Query described(Job job, String text) {
        String sql = Syntax.LEXER.trim(text);
        Answer answer = describe(job, sql);
        if (answer.getError() == null && !answer.getRows().isEmpty()) {
            List<Column> columns = columns(answer);
            if (Column.index(columns).size() < columns.size()) {
                throw job.declared().invalid("its query gives two columns of one name; rename one");
            }
            Query query = new Query(sql, columns, checksum(columns));
            boolean bound = job.declared().hasContract() && !job.task().provisional();
            Query kept = bound ? new Contract(job).enforce(query) : query;
            return job.existing().map(kept::collatedLike).orElse(kept);
        }
        if (job.task().provisional()) {
            return new Query(sql, guess(job));
        }
        throw job.declared().invalid(Objects.toString(answer.getError(), "its query gives no columns"));
    }

    /**
     * The query, taken to fit the table without asking. If its columns no longer have the checksum, a field gets no
     * name. The statement then fails before it reads a row, however small the batch, and the model is planned again.
     */
    static Query presumed(Job job, String text, Existing table, String checksum) {
        Query query = new Query(
                ("SELECT * FROM %s AS model WHERE named_struct(if(crc32(CAST(typeof(struct(model.*)) AS BINARY)) = %s,"
                                + " '%s', NULL), 1) IS NOT NULL")
                        .formatted(Syntax.enclosed(text), checksum, Actions.SAME_COLUMNS),
                table.columns(),
                checksum);
        return job.declared().hasContract() ? new Contract(job).convert(query, table.columns(), column -> true) : query;
    }

    /** The query as it stands after FROM. */
    String rows() {
        return "(" + sql + ")";
    }

    static Answer describe(Job job, String sql) {
        Map<String, String> arguments = job.task().provisional() ? Map.of(Actions.PROVISIONAL, "true") : Map.of();
        return job.catalog()
                .ask(new Probe(Actions.COLUMNS, sql, job.declared().setup().with(arguments)));
    }

    static List<Column> columns(Answer answer) {
        return answer.getRows().stream()
                .map(row -> new Column(row.get(0), row.get(1)))
                .toList();
    }

    /** A relation's default collation goes to the text that has none, so that is no difference. */
    private Query collatedLike(Existing existing) {
        String implied = Sql.fold(existing.attribute(Existing.COLLATION));
        return new Query(
                sql,
                columns.stream()
                        .map(column -> {
                            Column old = existing.target().columns().getOrDefault(column.key(), column);
                            return !old.sameType(column)
                                            && old.shape().replace(implied, "").equals(column.shape())
                                    ? new Column(column.name(), old.type()).withLengthsOf(column)
                                    : column;
                        })
                        .toList(),
                checksum);
    }

    static String checksum(List<Column> columns) {
        CRC32 checksum = new CRC32();
        checksum.update(columns.stream()
                .map(column -> column.name() + ":" + column.type())
                .collect(joining(",", "struct<", ">"))
                .getBytes(UTF_8));
        return Long.toString(checksum.getValue());
    }

    /** For a preview below a parent that is not built: the columns of today, and any that the model speaks of. */
    private static List<Column> guess(Job job) {
        Map<String, Column> columns =
                Column.index(job.existing().map(Existing::columns).orElse(List.of()));
        List<String> mentioned = new ArrayList<>();
        job.declared().traits().forEach(trait -> mentioned.addAll(trait.columns()));
        mentioned.addAll(job.declared().partitioning());
        job.declared()
                .increment()
                .ifPresent(increment -> mentioned.addAll(increment.strategy().key()));
        mentioned.forEach(name -> columns.putIfAbsent(name, new Column(name, "string")));
        return List.copyOf(columns.values());
    }
}
