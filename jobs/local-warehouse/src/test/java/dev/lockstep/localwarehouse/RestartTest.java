package dev.lockstep.localwarehouse;

import static dev.lockstep.localwarehouse.Warehouse.run;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.localwarehouse.api.Server;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RestartTest {
    @TempDir
    Path data;

    @Test
    void everythingSurvivesButTheFilesOfDroppedTables() throws Exception {
        // Spark's scratch folder belongs to the first server, and this one's is about to be deleted.
        try (Connection shared = Warehouse.SHARED.connect("ann")) {
            run(shared, "SELECT 1");
        }
        List<String> before;
        try (Server server = new Server(data, 0);
                Connection ann = new Warehouse(server).connect("ann")) {
            run(
                    ann,
                    "CREATE FUNCTION hide(text STRING) RETURN '***'",
                    "CREATE TABLE t (id INT PRIMARY KEY RELY, secret STRING MASK hide, parts ARRAY<INT>) CLUSTER BY AUTO",
                    "ALTER TABLE t ALTER COLUMN secret SET TAGS ('pii')",
                    "GRANT SELECT ON t TO bob",
                    "INSERT INTO t VALUES (1, 'a', array(2))",
                    "CREATE VIEW v AS SELECT * FROM t",
                    "CREATE TABLE dropped AS SELECT 1 AS id",
                    "DROP TABLE dropped");
            before = state(ann);
        }
        try (Server server = new Server(data, 0);
                Connection ann = new Warehouse(server).connect("ann")) {
            assertThat(state(ann)).isEqualTo(before).contains("1|***");
            assertThat(data.resolve("tables").toFile().list()).hasSize(1);
        }
    }

    @Test
    void theProcessKeepsItsFolderToItselfAndEndsWithItsInput() throws Exception {
        Process first = start();
        Process second = null;
        try {
            Warehouse warehouse = new Warehouse(
                    Integer.parseInt(first.inputReader(UTF_8).readLine()), Files.readString(data.resolve("token")));
            assertThat(Files.getPosixFilePermissions(data.resolve("token")))
                    .containsOnly(PosixFilePermission.OWNER_READ, PosixFilePermission.OWNER_WRITE);
            try (Connection ann = warehouse.connect("ann")) {
                assertThat(run(ann, "SHOW CATALOGS")).containsExactly("main");
            }
            second = start();
            assertThat(new String(second.getErrorStream().readAllBytes(), UTF_8))
                    .contains("Another local warehouse");
            first.getOutputStream().close();
            assertThat(first.waitFor(2, TimeUnit.MINUTES)).isTrue();
        } finally {
            first.destroyForcibly();
            if (second != null) {
                second.destroyForcibly();
            }
        }
    }

    private Process start() throws IOException {
        ProcessBuilder child = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                LocalWarehouse.class.getName(),
                data.toString(),
                "0");
        child.environment()
                .put(
                        "CLASSPATH",
                        "target/classes" + File.pathSeparator + Files.readString(Path.of("target/classpath")));
        child.environment().put("SPARK_LOCAL_IP", "127.0.0.1");
        return child.start();
    }

    private static List<String> state(Connection connection) throws SQLException {
        List<String> state = new ArrayList<>();
        for (String sql : List.of(
                "SELECT id, secret FROM v",
                "SHOW CREATE TABLE t",
                "DESCRIBE DETAIL t",
                "SHOW GRANTS ON t",
                "SELECT * FROM information_schema.column_tags")) {
            state.addAll(run(connection, sql));
        }
        return state;
    }
}
