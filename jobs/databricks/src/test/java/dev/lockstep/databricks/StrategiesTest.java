package dev.lockstep.databricks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.lockstep.core.testing.Models;
import dev.lockstep.databricks.declared.Declared;
import dev.lockstep.databricks.declared.Strategy;
import dev.lockstep.databricks.declared.Strategy.Batch;
import dev.lockstep.databricks.sql.Column;
import dev.lockstep.databricks.traits.Target;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Each strategy's statement gives the rows that dbt's would, and so does the query on which its tests run. */
class StrategiesTest {
    private static final String OLD =
            "SELECT * FROM VALUES (1, 'a', 10), (2, 'a', 20), (3, 'b', 30), (NULL, 'c', 40) AS old(id, day, n)";
    private static final String BATCH =
            "(SELECT * FROM VALUES (5, 2, 'a'), (99, NULL, 'c'), (50, 4, 'c') AS new(n, id, day))";
    private static final List<Column> COLUMNS =
            List.of(new Column("id", "int"), new Column("day", "string"), new Column("n", "int"));

    private static String schema;
    private static int tables;

    @BeforeAll
    static void createSchema() {
        schema = Bench.any().schema();
    }

    static Stream<Arguments> cases() {
        return Stream.of(
                arguments(Map.of("unique_key", "id"), "1,a,10 2,a,5 3,b,30 4,c,50 null,c,99"),
                arguments(
                        Map.of(
                                "unique_key",
                                "id",
                                "source_alias",
                                "s",
                                "target_alias",
                                "t",
                                "matched_condition",
                                "s.n > t.n",
                                "not_matched_condition",
                                "s.n < 0",
                                "merge_update_columns",
                                "n",
                                "not_matched_by_source_condition",
                                "t.day = 'b'",
                                "not_matched_by_source_action",
                                "update set t.n = t.n + 1, day = 'x'"),
                        "1,a,10 2,a,20 3,x,31 null,c,99"),
                arguments(
                        Map.of(
                                "unique_key",
                                "id",
                                "incremental_predicates",
                                "DBT_INTERNAL_DEST.day = 'a'",
                                "not_matched_by_source_action",
                                "delete"),
                        "2,a,5 4,c,50 null,c,99"),
                arguments(
                        Map.of("incremental_strategy", "insert_overwrite", "partition_by", "day"),
                        "2,a,5 3,b,30 4,c,50 null,c,99"),
                arguments(
                        Map.of("incremental_strategy", "replace_where", "incremental_predicates", "day <> 'b'"),
                        "2,a,5 3,b,30 4,c,50 null,c,99"),
                arguments(
                        Map.of(
                                "incremental_strategy",
                                "delete+insert",
                                "unique_key",
                                "id",
                                "incremental_predicates",
                                "n > 5"),
                        "1,a,10 2,a,20 3,b,30 4,c,50 null,c,99"));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("cases")
    void givesTheRowsThatItForetells(Map<String, Object> config, String expected) {
        Bench bench = Bench.any();
        String name = schema + ".t" + tables++;
        Models model = Models.of("incremental", name, OLD);
        config.forEach(model::config);
        Strategy strategy = Declared.of(model.build()).increment().orElseThrow().strategy();
        Target table = new Target(Models.relation(name), false, COLUMNS);
        Batch batch = new Batch(BATCH, table.columns());
        bench.sql("CREATE TABLE " + name + " AS " + OLD);

        assertThat(bench.sql(strategy.outcome(table, "(" + OLD + ")", batch)))
                .containsExactlyInAnyOrder(expected.split(" "));
        bench.sql(strategy.statement(table, batch, "label"));
        assertThat(bench.sql("SELECT * FROM " + name)).containsExactlyInAnyOrder(expected.split(" "));
    }
}
