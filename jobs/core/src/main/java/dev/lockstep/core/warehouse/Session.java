package dev.lockstep.core.warehouse;

import dev.lockstep.core.sql.RowTest;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The way to one warehouse, for many threads at once. Reads must get through while every data statement is running.
 *
 * <p>It fills in the profile's secrets just before it sends text, and hides them, and its credentials, in all that it
 * returns or throws.
 *
 * <p>Besides its planner's steps, it executes the core's: hooks, which have no action, and tests, whose action is
 * {@link RowTest#TEST}. Both have the arguments from {@link Planner#session}.
 */
public interface Session extends Inspector, StepExecutor, AutoCloseable {
    /**
     * Runs one statement of the user's, and passes on its column names, then each row as it arrives. An interrupt stops
     * the statement.
     */
    void query(String sql, Consumer<List<String>> header, Consumer<List<@Nullable String>> rows)
            throws WarehouseException;

    /** Returns at once. Statements that are running are left to the next owner. */
    @Override
    void close();
}
