package dev.lockstep.databricks.session;

import com.databricks.client.jdbc.Driver;
import com.databricks.jdbc.api.internal.IDatabricksConnectionInternal;
import dev.lockstep.core.warehouse.WarehouseException;
import dev.lockstep.core.warehouse.WarehouseException.Kind;
import dev.lockstep.databricks.sql.Setup;
import java.lang.reflect.Field;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Deque;
import java.util.Properties;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Executor;

/**
 * Connections that send each request once. A general pool does not fit: it closes a connection's statements when it
 * takes the connection back or shuts down, and Databricks cancels a statement that is closed.
 */
final class Connections implements AutoCloseable {
    /** The warehouse ends sessions that stay idle for much longer. */
    private static final Duration LONGEST_IDLE = Duration.ofMinutes(5);

    private record Idle(Connection connection, long since) {}

    private final Workspace workspace;
    private final Failures failures;
    private final Executor background;
    private final Deque<Idle> idle = new ConcurrentLinkedDeque<>();
    private volatile boolean signedIn;
    private volatile boolean closed;

    Connections(Workspace workspace, Failures failures, Executor background) {
        this.workspace = workspace;
        this.failures = failures;
        this.background = background;
    }

    Connection take() throws WarehouseException {
        for (Idle next = idle.pollFirst(); next != null; next = idle.pollFirst()) {
            if (System.nanoTime() - next.since() < LONGEST_IDLE.toNanos()) {
                return next.connection();
            }
            discard(next.connection());
        }
        return open(Setup.NONE);
    }

    Connection open(Setup setup) throws WarehouseException {
        if (!signedIn) {
            // One browser window, not one for each thread: the others find the driver's cached token.
            synchronized (this) {
                if (!signedIn) {
                    Connection first = connect(setup);
                    signedIn = true;
                    return first;
                }
            }
        }
        return connect(setup);
    }

    void giveBack(Connection connection) {
        idle.addFirst(new Idle(connection, System.nanoTime()));
        if (closed) {
            forgetIdle();
        }
    }

    void discard(Connection connection) {
        background.execute(() -> end(connection));
    }

    /** Ends the connection's session, and with it any statement that the session is running. */
    static void end(Connection connection) {
        try {
            connection.close();
        } catch (SQLException | RuntimeException unreachable) {
            // The warehouse ends an abandoned session by itself.
        }
    }

    @Override
    public void close() {
        closed = true;
        forgetIdle();
    }

    /** For when one session has failed: if the warehouse has restarted, the others are gone too. */
    void forgetIdle() {
        for (Idle next = idle.pollFirst(); next != null; next = idle.pollFirst()) {
            discard(next.connection());
        }
    }

    private Connection connect(Setup setup) throws WarehouseException {
        String url = workspace.url(setup.compute());
        Properties properties = workspace.properties(setup.tags());
        Connection connection;
        try {
            connection = Driver.getInstance().connect(url, properties);
        } catch (SQLException | RuntimeException e) {
            throw failures.connecting(e);
        }
        try {
            stopResending(connection);
            return connection;
        } catch (ReflectiveOperationException | RuntimeException e) {
            discard(connection);
            throw new WarehouseException(
                    Kind.REJECTED,
                    "this version of databricks-jdbc cannot be kept from sending a statement twice; use the one that"
                            + " Lockstep ships");
        }
    }

    /**
     * After a 429, 501 or 503 the driver's HTTP client posts the statement again, even if the first one ran. No setting
     * reaches that client, so its count of attempts is set directly.
     */
    private static void stopResending(Connection connection) throws ReflectiveOperationException {
        Object client =
                ((IDatabricksConnectionInternal) connection).getSession().getDatabricksClient();
        Object timer = Proxy.getInvocationHandler(client);
        Object statements = field(timer, "target").get(timer);
        Object http = field(statements, "apiClient").get(statements);
        field(http, "maxAttempts").setInt(http, 1);
    }

    private static Field field(Object owner, String name) throws NoSuchFieldException {
        Field field = owner.getClass().getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }
}
