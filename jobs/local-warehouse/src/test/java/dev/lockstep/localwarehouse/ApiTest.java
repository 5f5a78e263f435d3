package dev.lockstep.localwarehouse;

import static dev.lockstep.localwarehouse.Warehouse.SHARED;
import static dev.lockstep.localwarehouse.Warehouse.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.databricks.jdbc.api.IDatabricksConnection;
import com.databricks.jdbc.api.IDatabricksResultSet;
import com.databricks.jdbc.api.IDatabricksStatement;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The protocol and its faults, as the real driver meets them. */
class ApiTest {
    private static final Duration PATIENCE = Duration.ofMinutes(2);
    private static final String INSERT = "INSERT INTO api.t VALUES (1)";

    private Connection connection;

    @BeforeEach
    void connect() throws Exception {
        SHARED.control("hollow", Map.of("schema", "main.api"));
        connection = SHARED.connect("ann");
        run(connection, "DROP TABLE IF EXISTS api.t", "CREATE TABLE api.t (id INT)");
        SHARED.control("clear-statements", Map.of());
    }

    @AfterEach
    void disconnect() throws Exception {
        SHARED.control("reset", Map.of());
        connection.close();
    }

    @Test
    void takesNoTokenButItsOwn() {
        Warehouse stranger = new Warehouse(SHARED.port(), "guess");
        assertThatThrownBy(() -> stranger.connect("ann")).hasStackTraceContaining("The token is not valid");
        assertThatThrownBy(() -> stranger.control("statements", Map.of()))
                .hasMessageContaining("The token is not valid");
    }

    @Test
    void bindsParametersAsValues() throws SQLException {
        try (PreparedStatement query = connection.prepareStatement("SELECT ? + 1, ?, '?'")) {
            query.setInt(1, 41);
            query.setString(2, "it's \\ ?");
            assertThat(Warehouse.rows(query.executeQuery())).containsExactly("42|it's \\ ?|?");
        }
    }

    @Test
    void anotherConnectionFollowsAStatementWhoseIdIsInTheHistory() throws Exception {
        String id = submit(connection, INSERT);
        try (Connection heir = SHARED.connect("ann")) {
            await().atMost(PATIENCE).until(() -> state(heir, id).equals("SUCCEEDED"));
            assertThat(run(heir, "DESCRIBE HISTORY api.t LIMIT 1").get(0)).contains(id);
        }
    }

    @Test
    void cancelStopsARunningSparkJob() throws Exception {
        run(connection, "SELECT 1");
        String id = submit(connection, "SELECT max(hash(id)) FROM range(1000000000000)");
        await().atMost(PATIENCE)
                .until(() -> SparkSession.getDefaultSession()
                                .get()
                                .sparkContext()
                                .statusTracker()
                                .getJobIdsForGroup(id)
                                .length
                        > 0);
        try (Connection heir = SHARED.connect("ann")) {
            heir.unwrap(IDatabricksConnection.class).getStatement(id).cancel();
        }
        awaitState(id, "CANCELED");
    }

    @Test
    void closingASessionCancelsItsStatements() throws Exception {
        SHARED.control("delay", Map.of("pattern", "^insert", "time", Duration.ofHours(1)));
        String id;
        try (Connection leaving = SHARED.connect("ann")) {
            id = submit(leaving, INSERT);
            assertThat(state(connection, id)).isEqualTo("RUNNING");
        }
        awaitState(id, "CANCELED");
        assertThat(writes()).isZero();
    }

    @ParameterizedTest
    @CsvSource({
        "CONCURRENT_APPEND, DELTA_CONCURRENT_APPEND, 0",
        "METADATA_CHANGED, DELTA_METADATA_CHANGED, 0",
        "NOT_FOUND, TABLE_OR_VIEW_NOT_FOUND, 0",
        "RATE_LIMIT, ErrorClass=RESOURCE_EXHAUSTED.UC_INFORMATION_SCHEMA, 0",
        "DROPPED_REPLY, failed to respond, 1",
        "CANCELED_AFTER_COMMIT, cancel, 1"
    })
    void aFaultStrikesAsOftenAsAsked(String fault, String message, int landed) throws Exception {
        SHARED.control("inject", Map.of("fault", fault, "pattern", "^insert", "times", 1));
        assertThatThrownBy(() -> run(connection, INSERT)).hasStackTraceContaining(message);
        assertThat(writes()).isEqualTo(landed);
        run(connection, INSERT);
        assertThat(writes()).isEqualTo(landed + 1);
    }

    @Test
    void theDriverRepeatsAnAppendAfterA503() throws Exception {
        SHARED.control("inject", Map.of("fault", "UNAVAILABLE_AFTER_COMMIT", "pattern", "^insert", "times", 1));
        run(connection, INSERT);
        assertThat(writes()).isEqualTo(2);
    }

    @Test
    void aWriteConflictsWithACommentThatOvertakesIt() throws Exception {
        SHARED.control("delay", Map.of("pattern", "^insert", "time", Duration.ofSeconds(3)));
        String id = submit(connection, INSERT);
        await().atMost(PATIENCE).until(() -> {
            run(connection, "COMMENT ON TABLE api.t IS 'overtaking'");
            return !received(id).get(5).equals("RUNNING");
        });
        assertThat(received(id).get(6)).contains("DELTA_METADATA_CHANGED");
    }

    @Test
    void listsWhatArrivedWithItsTimes() throws Exception {
        SHARED.control("latency", Map.of("time", Duration.ofMillis(200)));
        run(connection, INSERT);
        assertThat(SHARED.received()).singleElement().satisfies(line -> {
            assertThat(line).contains("ann", INSERT, "SUCCEEDED");
            assertThat(Duration.between(Instant.parse(line.get(3)), Instant.parse(line.get(4))))
                    .isGreaterThanOrEqualTo(Duration.ofMillis(200));
        });
    }

    @Test
    void aHollowSchemaTakesThousandsOfKeyedTables() throws Exception {
        SHARED.control("hollow", Map.of("schema", "main.many"));
        run(connection, "USE many", "CREATE TABLE m0 (id INT PRIMARY KEY)");
        for (int i = 1; i < 1791; i++) {
            run(connection, "CREATE TABLE m" + i + " (id INT PRIMARY KEY, up INT REFERENCES m" + (i - 1) + ")");
        }
        assertThat(run(
                        connection,
                        "SELECT constraint_type, count(*) FROM system.information_schema.table_constraints"
                                + " JOIN system.information_schema.key_column_usage USING (constraint_schema, constraint_name)"
                                + " WHERE constraint_schema = 'many' GROUP BY 1"))
                .containsExactlyInAnyOrder("PRIMARY KEY|1791", "FOREIGN KEY|1790");
        run(connection, "DROP SCHEMA many CASCADE");
    }

    @Test
    void aMergeIntoAHollowTableNeedsItsSourceAndShowsItsConditions() throws SQLException {
        run(
                connection,
                "MERGE INTO api.t USING api.t s ON t.id = s.id WHEN MATCHED THEN DELETE WHEN NOT MATCHED AND s.id > 7 THEN INSERT *");
        assertThat(run(connection, "DESCRIBE HISTORY api.t LIMIT 1").get(0))
                .contains("t.id = s.id", "delete", "s.id > 7");
        assertThatThrownBy(() -> run(connection, "MERGE INTO api.t USING gone ON true WHEN MATCHED THEN DELETE"))
                .hasMessageContaining("TABLE_OR_VIEW_NOT_FOUND");
    }

    private long writes() throws SQLException {
        return run(connection, "DESCRIBE HISTORY api.t").size() - 1;
    }

    private static String submit(Connection connection, String sql) throws SQLException {
        return connection
                .createStatement()
                .unwrap(IDatabricksStatement.class)
                .executeAsync(sql)
                .unwrap(IDatabricksResultSet.class)
                .getStatementId();
    }

    private static String state(Connection connection, String id) throws SQLException {
        return connection
                .unwrap(IDatabricksConnection.class)
                .getStatement(id)
                .unwrap(IDatabricksStatement.class)
                .getExecutionResult()
                .unwrap(IDatabricksResultSet.class)
                .getExecutionStatus()
                .getExecutionState()
                .name();
    }

    private static void awaitState(String id, String state) {
        await().atMost(PATIENCE).until(() -> received(id).get(5).equals(state));
    }

    private static List<String> received(String id) throws Exception {
        return SHARED.received().stream()
                .filter(line -> line.get(0).equals(id))
                .findFirst()
                .orElseThrow();
    }
}
