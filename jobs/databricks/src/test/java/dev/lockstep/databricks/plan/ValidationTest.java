package dev.lockstep.databricks.plan;

import static dev.lockstep.databricks.Fixtures.check;
import static dev.lockstep.databricks.Fixtures.masked;
import static dev.lockstep.databricks.Fixtures.primaryKey;
import static dev.lockstep.databricks.Fixtures.with;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.lockstep.core.model.BadInput;
import dev.lockstep.core.testing.Models;
import dev.lockstep.events.ModelDefinition;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class ValidationTest {
    private static Models model(String materialized) {
        return Models.of(materialized, "main.shop.orders", "q");
    }

    private static Models constrained(Object... constraints) {
        return model("table").config("constraints", List.of(constraints));
    }

    static Stream<Arguments> refusals() {
        return Stream.of(
                arguments(model("streaming_table"), "materialized: streaming_table"),
                arguments(model("materialized_view"), "materialized: materialized_view"),
                arguments(Models.table("shop.orders", "q"), "catalog"),
                arguments(Models.table("hive_metastore.shop.orders", "q"), "Unity Catalog"),
                arguments(Models.table("main.my shop.orders", "q"), "\"my shop\""),
                arguments(model("table").config("file_format", "parquet"), "file_format: parquet"),
                arguments(model("table").config("table_format", "iceberg"), "table_format: iceberg"),
                arguments(model("table").config("clustered_by", "id"), "clustered_by"),
                arguments(
                        model("table").config("partition_by", "a").config("liquid_clustered_by", "b"), "partition_by"),
                arguments(model("table").config("sql_header", "DROP TABLE x"), "sql_header"),
                arguments(model("table").config("grants", Map.of("select on x; --", "me")), "privilege"),
                arguments(model("table").config("tblproperties", Map.of("lockstep.mark", "x")), "Lockstep's own"),
                arguments(model("table").config("tblproperties", Map.of("clusterByAuto", "true")), "for itself"),
                arguments(model("view").config("tblproperties", Map.of("view.schemaMode", "x")), "for itself"),
                arguments(model("table").config("databricks_tags", Map.of("a.b", "x")), "databricks_tags: a.b"),
                arguments(model("view").with(masked("email", "hide")), "column_mask cannot be set on a view"),
                arguments(model("incremental").config("incremental_strategy", "microbatch"), "microbatch"),
                arguments(model("incremental").config("incremental_strategy", "delete+insert"), "unique_key"),
                arguments(model("incremental").config("on_schema_change", "sync"), "on_schema_change"),
                arguments(
                        model("incremental").config("not_matched_by_source_action", "drop"),
                        "not_matched_by_source_action"),
                arguments(
                        model("incremental").config("merge_update_columns", "a").config("merge_exclude_columns", "b"),
                        "keep one"),
                arguments(constrained(primaryKey("a"), primaryKey("b")), "primary key is declared twice"),
                arguments(
                        constrained(with(check("a"), "name", "N"), with(check("b"), "name", "n")), "the name n twice"),
                arguments(constrained(with(primaryKey("a"), "expression", "rely; drop table x")), "only options"),
                arguments(constrained(Map.of("type", "custom", "expression", "primary key (a")), "closing parenthesis"),
                arguments(constrained(Map.of("type", "foreign_key", "columns", "a")), "to must be a name"));
    }

    @ParameterizedTest(name = "{1}")
    @MethodSource("refusals")
    void isRefusedByName(Models model, String cause) {
        assertThatThrownBy(() -> new DatabricksPlanner().validate(model.build()))
                .isInstanceOf(BadInput.class)
                .hasMessageStartingWith("model orders")
                .hasMessageContaining(cause);
    }

    @Test
    void whatDbtIgnoresIsIgnored() {
        ModelDefinition view = model("view")
                .config("incremental_strategy", "microbatch")
                .config("file_format", "parquet")
                .config("partition_by", "a")
                .config("constraints", List.of(primaryKey("a")))
                .config("engine", "MergeTree")
                .build();

        assertThat(Scene.sql(new Scene().gives("a int").apply(view)))
                .containsExactly("CREATE VIEW orders TBLPROPERTIES (<DONE>) AS q");
    }

    @Test
    void dbtsSaferModesAreAcceptedAndCalledNeedless() {
        ModelDefinition model =
                model("table").config("use_safer_relation_operations", true).build();

        assertThat(new Scene().gives("a int").apply(model).getNotes())
                .singleElement()
                .asString()
                .startsWith("use_safer_relation_operations is not needed");
    }
}
