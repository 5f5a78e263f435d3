package dev.lockstep.dbt;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.core.model.Limits;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class LimitsTest {
    @TempDir
    Path folder;

    @Test
    void aLongChainIsReadInlinedAndSelectedByEveryName() {
        Sample sample = Sample.empty(folder)
                .project("models: {p: {inlined: {+materialized: ephemeral}}}")
                .model("m0", "select 1");
        for (int index = 1; index < 18_000; index++) {
            String name = (index > 9_000 && index < 17_999 ? "inlined/m" : "m") + index;
            sample.model(name, "select * from {{ ref('m" + (index - 1) + "') }}");
        }
        sample.select = IntStream.range(0, 18_000)
                .mapToObj(index -> index % 2 == 0 ? "m" + index + "+" : "+m" + index + ".sql")
                .toList();
        Project project = sample.read();

        assertThat(project.models()).hasSize(9_002).allMatch(each -> each.getSelected());
        assertThat(Sample.model(project, "m17999").getSql()).startsWith("with __dbt__cte__m9001 as (");
    }

    @Test
    void readsSqlUpToTheLimitAndRefusesMore() {
        Sample sample = Sample.empty(folder).model("m", "select " + "1,\n".repeat(2_000_000) + "1;");
        assertThat(sample.model("m").getSql()).hasSize(6_000_008);
        sample.model("m", "select '" + "é".repeat(4_200_000) + "'")
                .refusal()
                .hasMessage("models/m.sql: has more SQL than the limit of 8 MB; split the model");
    }

    @Test
    void readsLongSqlFromAManifestAndTakesNoneOfItForJinja() {
        String sql = "select {" + "run_query(is_incremental()), ".repeat(200_000);
        String models = IntStream.range(0, 2)
                .mapToObj(index -> """
                        "model.p.m%d": {"name": "m%<d", "alias": "m%<d", "schema": "s", "package_name": "p", "fqn": ["p", "m"],
                          "config": {"materialized": "incremental"}, "raw_code": "%s", "compiled_code": "%<s"}""".formatted(index, sql))
                .collect(Collectors.joining(","));

        assertThat(manifest(models).read("manifest.json").models())
                .hasSize(2)
                .allMatch(each -> each.getModel().getSql().length() > 5 << 20
                        && each.getModel().getFrozenAt() == null);
    }

    @Test
    void refusesAManifestWithTooManyModels() {
        manifest(IntStream.rangeClosed(0, Limits.MODELS)
                        .mapToObj(index -> "\"model.p.m" + index + "\": {\"fqn\": [\"p\", \"m\"]}")
                        .collect(Collectors.joining(",")))
                .refusal("manifest.json")
                .hasMessageContaining("more models than the limit of 100000");
    }

    private Sample manifest(String nodes) {
        return Sample.empty(folder).file("manifest.json", """
                {"metadata": {"dbt_schema_version": "https://schemas.getdbt.com/dbt/manifest/v12.json", "project_name": "p",
                  "adapter_type": "clickhouse", "generated_at": "2026-01-01T00:00:00Z"}, "nodes": {%s}}""".formatted(nodes));
    }

    @Test
    void refusesHugeFilesWithoutReadingThem() throws IOException {
        Sample sample = Sample.empty(folder).model("m", "");
        for (String name : List.of("models/m.sql", "manifest.json")) {
            try (RandomAccessFile sparse =
                    new RandomAccessFile(folder.resolve(name).toFile(), "rw")) {
                sparse.setLength(3L << 30);
            }
        }
        sample.refusal().hasMessageContaining("larger than the limit of 64 MB");
        sample.refusal("manifest.json").hasMessageContaining("larger than the limit of 2 GB");
    }

    @Test
    void refusesAnchorsThatExpandWithoutMeasure() {
        StringBuilder yaml = new StringBuilder("a0: &a0 [x, x]\n");
        for (int level = 1; level < 60; level++) {
            yaml.append("a%d: &a%<d [*a%d, *a%<d]\n".formatted(level, level - 1));
        }
        Sample.empty(folder).yaml(yaml.toString()).refusal().hasMessageContaining("expands to more than the limit");
    }
}
