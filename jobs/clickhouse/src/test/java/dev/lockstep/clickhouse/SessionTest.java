package dev.lockstep.clickhouse;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.lockstep.core.model.Secrets;
import dev.lockstep.core.testing.Models;
import dev.lockstep.core.warehouse.Inspector;
import dev.lockstep.core.warehouse.Session;
import dev.lockstep.core.warehouse.WarehouseException;
import dev.lockstep.core.warehouse.WarehouseException.Kind;
import dev.lockstep.embedded.Loopback;
import dev.lockstep.events.ObservedRelation;
import dev.lockstep.events.Outcome;
import dev.lockstep.events.Planned;
import dev.lockstep.events.Step;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SessionTest extends Scenario {
    private static String address(Map<String, Object> keys) {
        return new ClickHouse().address(TestServer.profile(keys));
    }

    private static WarehouseException failure(Map<String, Object> keys, String sql) {
        try (Session session = new ClickHouse().open(TestServer.profile(keys))) {
            session.query(sql, header -> {}, row -> {});
        } catch (WarehouseException e) {
            return e;
        }
        throw new AssertionError("no failure");
    }

    @Test
    void profiles() {
        assertThat(address(Map.of("host", "LocalHost", "port", 8123))).isEqualTo(address(Map.of("port", "8123")));
        assertThatThrownBy(() -> address(Map.of("port", 9440))).hasMessageContaining("port: 8443");
        assertThatThrownBy(() -> address(Map.of("cluster", "c"))).hasMessageContaining("cluster is not supported");
        assertThatThrownBy(() -> address(Map.of("allow_automatic_deduplication", "true")))
                .hasMessageContaining("replicated_deduplication_window");
    }

    @Test
    void customSettingsAndTheProfilesSchemaApply() throws Exception {
        List<String> values = new ArrayList<>();
        try (Session session = new ClickHouse()
                .open(TestServer.profile(Map.of("schema", db, "custom_settings", Map.of("max_threads", 3))))) {
            session.query(
                    "SELECT getSetting('max_threads'), count(), NULL, 'a\\tb' FROM src", header -> {}, values::addAll);
        }
        assertThat(values).containsExactly("3", "100", null, "a\tb");
    }

    @Test
    void aWrongPasswordIsDeniedAndAClosedPortUnreachable() throws Exception {
        assertThat(failure(Map.of("password", "wrong"), "SELECT 1").kind()).isEqualTo(Kind.DENIED);
        assertThat(failure(Map.of("port", Loopback.freePort()), "SELECT 1").kind())
                .isEqualTo(Kind.UNREACHABLE);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "toUInt64(s)",
                "toDate(s)",
                "CAST(s, 'Enum8(\\'a\\' = 1)')",
                "toIPv4(s)",
                "toUUID(s)",
                "toDecimal32(s, 2)",
                "toDecimal32(n, 5)",
                "accurateCast(n, 'UInt8')",
                "nope + (SELECT any(s) FROM $.private)"
            })
    void errorsHoldNoValueFromARow(String expression) {
        sql("CREATE TABLE $.private ENGINE = Log AS SELECT 'Jane Doe' AS s, 987654321 AS n");
        WarehouseException error = failure(Map.of(), in("SELECT " + expression + " FROM $.private"));

        assertThat(error.kind()).isEqualTo(Kind.REJECTED);
        assertThat(error.getMessage()).matches("\\w+ .* \\([A-Z_0-9]+\\)").doesNotContain("Jane", "Doe", "98765");
    }

    @Test
    void secretsReachTheServerAndNotTheLog() {
        Models view = model("view", "v", "select length('" + Secrets.placeholder("SALT") + "') as n");
        apply(view);
        assertThat(value("SELECT n FROM $.v")).isEqualTo("11");
        reason(Outcome.FAILED, table("t", "select nope('" + Secrets.placeholder("SALT") + "')"));
        assertThat(pipeline.log().toString()).doesNotContain("pepper");
        assertSettled(view);
    }

    @Test
    void aReplacedOwnersLatePublishFails() throws Exception {
        apply(table("t", "select 1 as x"));
        pipeline.crashAfterStep(1);
        apply(table("t", "select 2 as x"));
        Step late = pipeline.log().stream()
                .flatMap(record -> record.getBody() instanceof Planned planned
                        ? planned.getChangeset().getPlan().getSteps().stream()
                        : Stream.empty())
                .filter(step -> step.getSql().startsWith("EXCHANGE"))
                .findFirst()
                .orElseThrow();

        assertThatThrownBy(() -> sql(late.getSql().split(";")[0])).hasMessageContaining("UNKNOWN_TABLE");
        assertThat(value("SELECT x FROM $.t")).isEqualTo("2");
    }

    @Test
    void aLongQueryIsDeployed() {
        Models view = model("view", "v", "select length('" + "x".repeat(1_000_000) + "') as n");
        apply(view);
        assertSettled(view);
    }

    @Test
    void aDefinitionIsReadAgainOnceItHasChanged() throws Exception {
        Inspector.Scope scope = new Inspector.Scope(Set.of(), Set.of(Models.relation(db + ".src")));
        await().atMost(Duration.ofMinutes(1))
                .until(() -> value(
                                "SELECT metadata_modification_time < now() - 1 FROM system.tables WHERE database = '$'")
                        .equals("1"));
        try (Session session = new ClickHouse().open(TestServer.PROFILE)) {
            ObservedRelation first = session.inspect(scope).relations().get(0);
            assertThat(session.inspect(scope).relations().get(0)).isSameAs(first);
            for (String column : List.of("one", "two")) {
                sql("ALTER TABLE $.src ADD COLUMN " + column + " UInt8");
                assertThat(session.inspect(scope).toString()).contains(column);
            }
            sql("DROP TABLE $.src");
            assertThat(session.inspect(scope).relations()).isEmpty();
        }
    }
}
