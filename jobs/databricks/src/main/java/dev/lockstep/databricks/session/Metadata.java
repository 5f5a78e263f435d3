package dev.lockstep.databricks.session;

import static dev.lockstep.databricks.sql.Sql.SQL;

import dev.lockstep.core.warehouse.WarehouseException;
import dev.lockstep.core.warehouse.WarehouseException.Kind;
import dev.lockstep.databricks.catalog.Memory;
import dev.lockstep.databricks.catalog.Reads;
import dev.lockstep.databricks.sql.Actions;
import dev.lockstep.databricks.sql.Setup;
import dev.lockstep.databricks.sql.Syntax;
import dev.lockstep.events.Probe;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Reads metadata. A read may be sent twice, so it is retried here. The metastore has one rate limit for everyone, so
 * when one read is turned away all of them wait.
 */
final class Metadata implements Reads {
    private static final int MOST_ATTEMPTS = 8;
    private static final int MOST_NOT_FOUND = 5;
    private static final long FIRST_DELAY_MILLIS = 100;

    private final Statements statements;
    private final ExecutorService workers;
    private final AtomicLong resumeAt = new AtomicLong();

    Metadata(Statements statements, ExecutorService workers) {
        this.statements = statements;
        this.workers = workers;
    }

    @Override
    public List<Result> all(List<String> reads) throws WarehouseException {
        List<Future<Result>> running =
                reads.stream().map(sql -> workers.submit(() -> result(sql))).toList();
        try {
            List<Result> results = new ArrayList<>();
            for (Future<Result> result : running) {
                results.add(result.get());
            }
            return results;
        } catch (InterruptedException e) {
            throw Statements.interrupted();
        } catch (ExecutionException e) {
            if (e.getCause() instanceof WarehouseException failure) {
                throw failure;
            }
            throw new IllegalStateException(e);
        } finally {
            running.forEach(result -> result.cancel(false));
        }
    }

    List<List<String>> answer(Probe probe) throws WarehouseException {
        return switch (probe.getKind()) {
            case Actions.COLUMNS -> columns(probe);
            case Actions.LANDED -> landed(probe);
            case Actions.SHOW, Actions.HIDDEN ->
                read(probe.getSql(), Setup.from(probe.getArguments()), true, Metadata::rows);
            case Actions.LAST_OPERATION ->
                read(probe.getSql(), Setup.NONE, true, result -> rows(result, List.of("operation")));
            default -> throw new WarehouseException(Kind.REJECTED, "unknown kind of probe: " + probe.getKind());
        };
    }

    private List<List<String>> landed(Probe probe) throws WarehouseException {
        String label = probe.getArguments().getOrDefault(Actions.LABEL, Actions.LABEL_PREFIX);
        List<List<String>> newestFirst = read(
                probe.getSql(), Setup.NONE, true, result -> rows(result, List.of("operation", "operationParameters")));
        int firstMarked = newestFirst.size();
        for (int at = 0; at < newestFirst.size(); at++) {
            firstMarked = newestFirst.get(at).get(1).contains(Memory.PROPERTY) ? at : firstMarked;
        }
        List<String> merges = newestFirst.subList(0, firstMarked).stream()
                .filter(commit -> commit.get(0).equals("MERGE"))
                .map(commit -> commit.get(1))
                .toList();
        if (newestFirst.stream()
                .anyMatch(
                        commit -> commit.get(0).equals("MERGE") && commit.get(1).contains(label))) {
            return List.of(List.of(label));
        }
        // The label's absence proves nothing unless this warehouse is seen to record labels.
        if (!merges.isEmpty() && merges.stream().noneMatch(parameters -> parameters.contains(Actions.LABEL_PREFIX))) {
            throw new WarehouseException(Kind.REJECTED, "no MERGE in the table's history shows a label");
        }
        return List.of();
    }

    private List<List<String>> columns(Probe probe) throws WarehouseException {
        Setup setup = Setup.from(probe.getArguments());
        boolean seen = !probe.getArguments().containsKey(Actions.PROVISIONAL);
        List<List<String>> columns = new ArrayList<>();
        for (List<String> column : read("DESCRIBE QUERY " + probe.getSql(), setup, seen, Metadata::rows)) {
            String type = column.get(1);
            // DESCRIBE cuts a wide struct short, and typeof does not.
            if (type.matches("(?s).*\\.\\.\\. \\d+ more field.*")) {
                String whole = "SELECT typeof(first(%s)) FROM %s AS model WHERE false"
                        .formatted(SQL.identifier(column.get(0)), Syntax.enclosed(probe.getSql()));
                type = read(whole, setup, seen, Metadata::rows).get(0).get(0);
            }
            columns.add(List.of(column.get(0), type));
        }
        return columns;
    }

    private Result result(String sql) throws WarehouseException {
        try {
            return new Result(read(sql, Setup.NONE, true, Metadata::rows), "");
        } catch (WarehouseException e) {
            if (e.kind() != Kind.REJECTED) {
                throw e;
            }
            return new Result(List.of(), e.getMessage());
        }
    }

    /** {@code seen} says that the statement's tables are known to exist, so that a not-found is likely to pass. */
    private <T> T read(String sql, Setup setup, boolean seen, Statements.Reader<T> reader) throws WarehouseException {
        for (int attempt = 1; ; attempt++) {
            Statements.pause(Math.max(0, resumeAt.get() - System.currentTimeMillis()));
            try {
                return statements.run(sql, setup, id -> {}, reader);
            } catch (WarehouseException e) {
                if (e.kind() == Kind.REJECTED || e.kind() == Kind.DENIED || e.kind() == Kind.UNREACHABLE) {
                    throw e;
                }
                boolean notFound = e.getMessage().contains(Failures.NOT_FOUND);
                if (notFound ? !seen || attempt >= MOST_NOT_FOUND : attempt >= MOST_ATTEMPTS) {
                    throw new WarehouseException(notFound ? Kind.REJECTED : Kind.UNREACHABLE, e.getMessage());
                }
                long longest = FIRST_DELAY_MILLIS << attempt;
                long delay = ThreadLocalRandom.current().nextLong(longest / 2, longest);
                if (!notFound) {
                    resumeAt.accumulateAndGet(System.currentTimeMillis() + delay, Math::max);
                }
                Statements.pause(delay);
            }
        }
    }

    private static List<List<String>> rows(ResultSet result) throws SQLException {
        List<Integer> all = new ArrayList<>();
        for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
            all.add(column);
        }
        return rowsAt(result, all);
    }

    private static List<List<String>> rows(ResultSet result, List<String> names) throws SQLException {
        List<Integer> chosen = new ArrayList<>();
        for (String name : names) {
            chosen.add(result.findColumn(name));
        }
        return rowsAt(result, chosen);
    }

    private static List<List<String>> rowsAt(ResultSet result, List<Integer> columns) throws SQLException {
        List<List<String>> rows = new ArrayList<>();
        while (result.next()) {
            List<String> row = new ArrayList<>();
            for (int column : columns) {
                row.add(Objects.toString(result.getString(column), ""));
            }
            rows.add(row);
        }
        return rows;
    }
}
