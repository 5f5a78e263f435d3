package dev.lockstep.clickhouse.session;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.clickhouse.client.api.query.QueryResponse;
import com.clickhouse.client.api.query.QuerySettings;
import com.clickhouse.data.ClickHouseFormat;
import com.clickhouse.jdbc.ConnectionImpl;
import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import dev.lockstep.clickhouse.catalog.ProfileValue;
import dev.lockstep.clickhouse.catalog.Release;
import dev.lockstep.clickhouse.sql.Code;
import dev.lockstep.clickhouse.sql.Sql;
import dev.lockstep.core.model.Limits;
import dev.lockstep.core.model.Secrets;
import dev.lockstep.core.sql.Token;
import dev.lockstep.core.warehouse.WarehouseException;
import dev.lockstep.core.warehouse.WarehouseException.Kind;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Sends one statement at a time, once. It goes through the client of a pooled JDBC connection and not through a
 * Statement, which would parse the SQL first and format values in its own way.
 */
final class Server implements AutoCloseable {

    private static final int DEFAULT_QUERY_SIZE = 262_144;
    private static final Duration ABSENCE = Duration.ofSeconds(1);

    private final Endpoint endpoint;
    private final Secrets secrets;
    private final Set<String> secretValues;
    private final Map<String, String> defaults;
    private final Failures failures;
    private final ExecutorService senders = Executors.newCachedThreadPool(task -> {
        Thread thread = new Thread(task, "clickhouse");
        thread.setDaemon(true);
        return thread;
    });
    private volatile @Nullable HikariDataSource pool;
    private final Object lookingForDatabase = new Object();
    private long nextLook = System.nanoTime();
    private volatile boolean databaseExists;
    private volatile @Nullable Release release;

    Server(Endpoint endpoint, Map<String, String> secrets) {
        this.endpoint = endpoint;
        this.secrets = new Secrets(secrets);
        this.secretValues = Set.copyOf(secrets.values());
        this.defaults = endpoint.settings();
        Secrets password = new Secrets(Map.of("password", endpoint.password()));
        this.failures = new Failures(endpoint.address(), text -> password.hide(hide(text)));
    }

    Endpoint endpoint() {
        return endpoint;
    }

    Release release() throws WarehouseException {
        Release known = release;
        return known != null ? known : Release.of(value(Release.QUERY));
    }

    Failures failures() {
        return failures;
    }

    String hide(String text) {
        return secrets.hide(text);
    }

    /** Hides secrets in stored SQL. A short one may happen to be part of a name, which must stay what it is. */
    String hideInSql(String sql) {
        if (hide(sql).equals(sql)) {
            return sql;
        }
        Code code = Code.of(sql);
        StringBuilder text = new StringBuilder();
        int copied = 0;
        for (int at = 0; at < code.size(); at++) {
            Token token = code.tokens().get(at);
            boolean bare = token.kind() == Token.Kind.WORD
                    && !code.is(at - 1, ".")
                    && !code.is(at + 1, ".")
                    && code.size() > 1;
            if (code.isName(at)
                    && code.value(at).matches("[A-Za-z_]\\w*")
                    && !(bare && secretValues.contains(token.text()))) {
                text.append(hide(sql.substring(copied, token.start()))).append(token.text());
                copied = token.end();
            }
        }
        return text.append(hide(sql.substring(copied))).toString();
    }

    /** A query of Lockstep's own, which names the database of every table. */
    List<List<String>> rows(String sql) throws WarehouseException {
        return collect(sql, Map.of(), "", "");
    }

    /** The first value of such a query, or nothing. */
    String value(String sql) throws WarehouseException {
        return rows(sql).stream().findFirst().map(row -> row.get(0)).orElse("");
    }

    /** A statement with a user's SQL in it. An empty id lets the server choose one. */
    List<List<String>> rows(String sql, Map<String, String> settings, String id) throws WarehouseException {
        return collect(sql, settings, id, database());
    }

    /** Passes on the header, then each row as it arrives. */
    void stream(String sql, String id, Consumer<List<@Nullable String>> lines) throws WarehouseException {
        send(sql, options(Map.of(), id, database()).setFormat(ClickHouseFormat.TabSeparatedWithNames), lines);
    }

    private List<List<String>> collect(String sql, Map<String, String> settings, String id, String database)
            throws WarehouseException {
        List<List<String>> rows = new ArrayList<>();
        QuerySettings options = options(settings, id, database).setFormat(ClickHouseFormat.TabSeparated);
        send(
                sql,
                options.waitEndOfQuery(true),
                row -> rows.add(
                        row.stream().map(value -> value == null ? "" : value).toList()));
        if (sql.regionMatches(true, 0, "CREATE DATABASE", 0, 15) && sql.contains(endpoint.database())) {
            synchronized (lookingForDatabase) {
                nextLook = System.nanoTime();
            }
        }
        return rows;
    }

    /** The profile's database once it exists: the server refuses every statement that starts in a missing one. */
    private String database() throws WarehouseException {
        synchronized (lookingForDatabase) {
            // Where each model has a schema of its own it never exists, and asking each time doubles the statements.
            if (!databaseExists && System.nanoTime() - nextLook >= 0) {
                databaseExists = value("EXISTS DATABASE " + Sql.identifier(endpoint.database()))
                        .equals("1");
                nextLook = System.nanoTime() + ABSENCE.toNanos();
            }
        }
        return databaseExists ? endpoint.database() : "";
    }

    private QuerySettings options(Map<String, String> settings, String id, String database) {
        QuerySettings options = new QuerySettings();
        Map<String, String> all = new HashMap<>(defaults);
        all.putAll(settings);
        all.forEach((name, value) -> options.serverSetting(name, secrets.reveal(value)));
        if (!id.isEmpty()) {
            options.setQueryId(id);
        }
        return database.isEmpty() ? options : options.setDatabase(database);
    }

    /** The request has a thread of its own, because an interrupt does not end a socket's read. */
    private void send(String sql, QuerySettings options, Consumer<List<@Nullable String>> lines)
            throws WarehouseException {
        String text = secrets.reveal(fromProfile(sql));
        if (text.length() > DEFAULT_QUERY_SIZE / 4) {
            options.serverSetting("max_query_size", Integer.toString(Limits.RECORD_BYTES));
        }
        try {
            senders.submit(() -> exchange(sql, text, options, lines)).get();
        } catch (RejectedExecutionException e) {
            throw new WarehouseException(Kind.UNREACHABLE, "the session is closed");
        } catch (InterruptedException e) {
            throw Failures.interrupted();
        } catch (ExecutionException e) {
            if (e.getCause() instanceof WarehouseException known) {
                if (known.getMessage().endsWith("(UNKNOWN_DATABASE)")) {
                    databaseExists = false;
                }
                throw known;
            }
            throw failures.of(e, "");
        }
    }

    private String fromProfile(String sql) {
        String engine = endpoint.databaseEngine();
        if (sql.startsWith(ProfileValue.CREATE_DATABASE) && sql.endsWith("`") && !engine.isEmpty()) {
            return sql + " ENGINE = " + engine;
        }
        return sql.startsWith(ProfileValue.CREATE_DICTIONARY)
                ? sql.replace("USER " + ProfileValue.USER, "USER " + Sql.literal(endpoint.user()))
                        .replace("PASSWORD " + ProfileValue.PASSWORD, "PASSWORD " + Sql.literal(endpoint.password()))
                : sql;
    }

    private boolean exchange(String sql, String text, QuerySettings options, Consumer<List<@Nullable String>> lines)
            throws Exception {
        try (Connection connection = pool().getConnection()) {
            try {
                read(connection, text, options, lines);
                return true;
            } catch (Exception e) {
                throw failures.of(e, sql);
            }
        }
    }

    private static void read(
            Connection connection, String text, QuerySettings options, Consumer<List<@Nullable String>> lines)
            throws Exception {
        try (QueryResponse response = connection
                        .unwrap(ConnectionImpl.class)
                        .getClient()
                        .query(text, options)
                        .get();
                BufferedReader reader = new BufferedReader(new InputStreamReader(response.getInputStream(), UTF_8))) {
            for (String line = reader.readLine(); line != null; line = reader.readLine()) {
                List<@Nullable String> fields = new ArrayList<>();
                for (String field : line.split("\t", -1)) {
                    fields.add(field.equals("\\N") ? null : Sql.unescape(field, '\\'));
                }
                lines.accept(fields);
            }
        }
    }

    private HikariDataSource pool() throws Exception {
        HikariDataSource open = pool;
        return open != null ? open : connect();
    }

    private synchronized HikariDataSource connect() throws Exception {
        HikariDataSource open = pool;
        if (open != null) {
            return open;
        }
        // A pool would hide why the first connection fails, and wait.
        try (Connection first = new ConnectionImpl(endpoint.url(), endpoint.properties())) {
            List<String> version = new ArrayList<>();
            QuerySettings options = new QuerySettings().setFormat(ClickHouseFormat.TabSeparated);
            read(first, Release.QUERY, options, row -> version.add(String.valueOf(row.get(0))));
            release = supported(Release.of(version.get(0)));
        }
        HikariConfig config = new HikariConfig();
        config.setDriverClassName(com.clickhouse.jdbc.Driver.class.getName());
        config.setJdbcUrl(endpoint.url());
        config.setDataSourceProperties(endpoint.properties());
        config.setMinimumIdle(1);
        config.setMaximumPoolSize(4 * Limits.THREADS);
        config.setConnectionTimeout(endpoint.connectMillis());
        config.setInitializationFailTimeout(-1);
        open = new HikariDataSource(config);
        pool = open;
        if (senders.isShutdown()) {
            open.close();
        }
        return open;
    }

    private Release supported(Release found) throws WarehouseException {
        if (found.before(Release.OLDEST)) {
            throw new WarehouseException(
                    Kind.REJECTED,
                    "ClickHouse at %s is version %s, and Lockstep needs %s or later"
                            .formatted(endpoint.address(), found, Release.OLDEST));
        }
        return found;
    }

    @Override
    public void close() {
        HikariDataSource open = pool;
        if (open != null && !senders.isShutdown()) {
            senders.execute(open::close);
        }
        senders.shutdown();
    }
}
