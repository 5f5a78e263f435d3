package dev.lockstep.dbt;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lockstep.events.DeploymentModel;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.RelationName;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The manifests come from {@code dbt compile} 1.11 with dbt-clickhouse, less dbt's own macros and the keys that hold
 * paths. After editing a project here, or in {@code examples}, compile its manifest again. The one for
 * Databricks, {@code lakehouse}, is written in their likeness and did not come from dbt-databricks.
 */
class ManifestTest {
    private static final String MANIFEST = "target/manifest.json";

    private static final String RESULTS = "target/run_results.json";
    private static final String ID = "6f1c0b52-93d4-4a07-8e55-1d2b7c9a40fe";
    private static final ObjectMapper JSON = new ObjectMapper();

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({
        "library, jobs/dbt/src/test/resources/projects/library",
        "examples, examples",
        "lakehouse, examples/databricks"
    })
    void bothRoutesGiveTheSameModels(String manifest, String project) {
        Sample sample = Sample.copyOf(Path.of(System.getProperty("lockstep.root"), project), folder)
                .file(MANIFEST, Sample.manifest(manifest))
                .file(RESULTS, results(ID, "{}"));
        Project direct = sample.read();
        Project compiled = sample.read(MANIFEST);

        assertThat(compiled.models()).isNotEmpty().containsExactlyElementsOf(direct.models());
        assertThat(compiled.onRunStart()).isEqualTo(direct.onRunStart());
        assertThat(compiled.onRunEnd()).isEqualTo(direct.onRunEnd());
        assertThat(compiled.toString()).doesNotContain(Sample.SALT);
    }

    @Test
    void itDoesNotMatterWhichFormTheManifestHolds() {
        String incremental = "`\\nwhere day >= (select max(day) from `library_marts`.`loans`) - 7";
        Sample sample = library(text -> text.replace("`\\n\\nwhere 1\\n", incremental));

        assertThat(Sample.contents(folder).get(MANIFEST)).contains(incremental);
        assertThat(Sample.model(sample.read(MANIFEST), "loans")).isEqualTo(sample.model("loans"));
    }

    @Test
    void aFormThatCannotBeKnownIsRefusedForThatModelAlone() throws IOException {
        Sample sample = library(text -> text);
        Files.delete(folder.resolve("dbt_project.yml"));
        sample.environment.put("DBT_PROFILES_DIR", folder.toString());
        Project withoutVariables = sample.read(MANIFEST);

        assertThat(Sample.model(withoutVariables, "loans").getRefusal()).contains("lockstep compile");
        assertThat(Sample.model(withoutVariables, "loans").getSql()).isEmpty();
        assertThat(Sample.model(withoutVariables, "fines").getRefusal()).isNull();
        assertThat(Sample.model(withoutVariables, "fines").getPostHooks())
                .containsExactly("optimize table `library_marts`.`Fines`");
    }

    @Test
    void aRenderingThatDisagreesWithDbtIsNotTrusted() {
        Sample sample = library(text -> text.replace("`\\n\\nwhere 1\\n", "`\\nwhere 2"));
        assertThat(Sample.model(sample.read(MANIFEST), "loans").getRefusal()).contains("lockstep compile");
    }

    @Test
    void aVariableThatOnlyTheOtherFormReadsIsNeverGuessed() {
        Sample sample = library(text -> text).file(RESULTS, results(ID, "{\"grace_days\": 30}"));
        assertThat(Sample.model(sample.read(MANIFEST), "loans").getIncrementalSql())
                .contains(") - 30");
        sample.vars = "{grace_days: 5}";
        sample.refusal(MANIFEST).hasMessageContaining("was not compiled with this value of grace_days");

        sample.file(RESULTS, results("a later command", "{}"));
        assertThat(Sample.model(sample.read(MANIFEST), "loans").getIncrementalSql())
                .contains(") - 5");
        sample.vars = null;
        assertThat(Sample.model(sample.read(MANIFEST), "loans").getRefusal())
                .contains("which value dbt had for var('grace_days')");
        assertThat(Sample.model(sample.read(MANIFEST), "fines").getRefusal()).isNull();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '§', textBlock = """
            where days < 0                        | where days < {{ env_var('LEAST', '0') }} | env_var('LEAST')
            "model","package_name":"library" | "model","package_name":"tools"      | var('grace_days')
            """)
    void norIsAHooksUnsetVariableOrOneThatAPackageMaySet(String part, String replacement, String name) {
        assertThat(Sample.model(library(text -> text.replace(part, replacement)).read(MANIFEST), "loans")
                        .getRefusal())
                .contains("which value dbt had for " + name);
    }

    @Test
    void theTimeAndTheIdOfACompileGetNamesThatStay() {
        Sample sample =
                library(text -> text.replace("-- One row per day.", "-- {{ run_started_at }} '2020-01-01 00:09:03'")
                        .replace(
                                "'dev' as target",
                                "'%s', '2027-01-02 15:39:03.971502+00:00', '20261230T153903', '2027-01-01 00:00:00'"
                                        .formatted(ID)));

        assertThat(Sample.model(sample.read(MANIFEST), "fines").getMoments())
                .isEqualTo(Map.of(
                        ID,
                        "invocation_id",
                        "2027-01-02 15:39:03.971502",
                        "0000-00-00 00:00:00.000000_0",
                        "20261230T153903",
                        "00000000T000000_-288"));
        assertThat(Sample.model(sample.read(MANIFEST), "members").getMoments()).isEmpty();
    }

    @Test
    void sortedKeysChangeNothingUnlessAContractNeedsTheirOrder() throws IOException {
        for (boolean enforced : List.of(false, true)) {
            String text = Sample.manifest("library").replace("\"enforced\":true", "\"enforced\":" + enforced);
            Project written = library(unused -> text).read(MANIFEST);
            String resorted = sorted(JSON.readTree(text)).toString();
            ModelDefinition loans = Sample.model(library(unused -> resorted).read(MANIFEST), "loans");

            if (enforced) {
                assertThat(loans.getRefusal()).contains("keys have been reordered");
            } else {
                assertThat(loans).isEqualTo(Sample.model(written, "loans"));
            }
        }
    }

    @Test
    void aMistypedMaterializationIsRefusedOnBothRoutesIfItIsSelected() {
        Sample sample = library(
                        text -> text.replace("\"materialized\":\"materialized_view\"", "\"materialized\":\"veiw\""))
                .model("live/long_loans_feed", "{{ config(materialized='veiw') }} select 1");
        for (String file : List.of("", MANIFEST)) {
            sample.exclude = List.of();
            sample.refusal(file)
                    .hasMessageStartingWith("models/live/long_loans_feed.sql: there is no materialization veiw");
            sample.exclude = List.of("long_loans_feed");
            assertThat(sample.read(file).models()).hasSize(5);
        }
    }

    @Test
    void aQueryIsSeenBehindStringsAndDictionariesThatLookLikeTheEndOfItsTag() {
        Sample sample = library(
                text -> text.replace("optimize table {{ this }}", "{{ f('}}', {'a': {'b': 1}}, run_query('x')) }}"));
        assertThat(Sample.model(sample.read(MANIFEST), "fines").getRefusal()).contains("queries the warehouse");
    }

    @Test
    void aSecretInANameIsRefusedAndNotShown() {
        library(text -> text.replace("\"alias\":\"members\"", "\"alias\":\"" + Sample.SALT + "\""))
                .refusal(MANIFEST)
                .hasMessageContaining("holds a secret")
                .hasMessageNotContaining(Sample.SALT);
    }

    @Test
    void aTableThatAsksForTheFullRefreshFlagIsRefused() {
        Project project = library(text ->
                        text.replace("\"raw_code\":\"", "\"raw_code\":\"{% if flags.FULL_REFRESH %}{% endif %}"))
                .read(MANIFEST);

        assertThat(Sample.model(project, "members").getRefusal()).contains("depends on --full-refresh");
    }

    @Test
    void readsAManifestAsAnEditorSavesIt() {
        Sample sample =
                library(text -> "\uFEFF" + text.replace("\n", "\r\n").replace("\"meta\":{}", "\"meta\":{\"a\":NaN}"));
        assertThat(sample.read(MANIFEST).models()).isEqualTo(sample.read().models());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            "compiled_code"  | "other"         | holds no compiled SQL, as after `dbt parse`
            "clickhouse"     | "snowflake"     | was compiled for snowflake, but the target dev is clickhouse
            manifest/v12     | manifest/v11    | is a manifest/v11.json; compile it with dbt 1.8 or later
            manifest/v12     | run-results/v6  | is not a dbt manifest.json
            "sources": {     | "sources": [    | is not a whole manifest.json
            "library_marts"  | "dev_marts"     | in the schema dev_marts, but the target dev would put it in library_marts
            "fqn"            | "other"         | is not as dbt writes it
            """)
    void refusesWithTheCause(String part, String replacement, String message) {
        library(text -> text.replace(part, replacement))
                .refusal(MANIFEST)
                .hasMessageContaining("manifest.json")
                .hasMessageContaining(message);
    }

    @Test
    void leavesPackagesTestsAndHooksAndOtherKindsOfModelsToDbt() {
        Project project = library(text -> text.replace("\"namespace\":null", "\"namespace\":\"tools\"")
                        .replace("operation\",\"package_name\":\"library", "operation\",\"package_name\":\"tools")
                        .replace(
                                "\"macros\": {",
                                "\"macros\": {\"m\": {\"name\": \"materialization_by_period_default\", \"package_name\": \"tools\"}")
                        .replace("\"materialized\":\"materialized_view\"", "\"materialized\":\"by_period\""))
                .read(MANIFEST);

        assertThat(project.spared()).extracting(RelationName::getName).contains("long_loans_feed");
        assertThat(project.environment())
                .as("pruning keeps to the manifest's own schemas")
                .isEmpty();
        assertThat(project.onRunStart()).isEmpty();
        assertThat(Sample.model(project, "members").getTests()).isEmpty();
        assertThat(project.notes())
                .contains("Left to dbt: models with the custom materialization by_period: long_loans_feed")
                .anyMatch(note -> note.startsWith("Left to dbt: the hooks of packages: "))
                .anyMatch(note -> note.startsWith("Left to dbt: the tests of packages: "));
    }

    @Test
    void aPartialParseDoesNotMakeACompileOld() {
        UnaryOperator<String> clocked = text -> text.replace("2027-01-02T15:39:03.971130Z", "2026-06-01T08:11:00+00:00")
                .replace("\"raw_code\":\"", "\"raw_code\":\"{{ run_started_at }}")
                .replace("is_incremental()", "true")
                .replace("'dev' as target", "'2027-01-02 15:39:03', '20261230T153903'");
        Sample sample = library(text -> clocked.apply(text).replace("-hook\":", "-unused\":"));

        assertThat(Sample.model(sample.read(MANIFEST), "loans").getFrozenAt()).isEqualTo("2027-01-02T15:39:07.783688Z");
        assertThat(Sample.model(sample.read(MANIFEST), "fines").getMoments()).containsOnlyKeys("2027-01-02 15:39:03");

        sample.file(
                RESULTS,
                results(ID, "{}")
                        .replace(
                                "{\"invocation_id",
                                "{\"invocation_started_at\": \"2027-01-02T15:39:03Z\", \"invocation_id"));
        assertThat(Sample.model(sample.read(MANIFEST), "fines").getMoments())
                .containsEntry("20261230T153903", "00000000T000000_-288");
    }

    @Test
    void aPackageMayNameTheSchemasThroughDispatch() {
        String macro = "\"macros\": {\"m\": {\"name\": \"default__generate_schema_name\", \"package_name\": \"%s\"}";
        UnaryOperator<String> renamed = text -> text.replace("\"library_marts\"", "\"marts\"");

        Sample sample = library(text -> renamed.apply(text).replace("\"macros\": {", macro.formatted("tools")));
        assertThat(Sample.model(sample.read(MANIFEST), "fines").getRelation().getSchemaName())
                .isEqualTo("marts");
        library(text -> renamed.apply(text).replace("\"macros\": {", macro.formatted("dbt")))
                .refusal(MANIFEST)
                .hasMessageContaining("compile it for that target");
    }

    @Test
    void aPathSelectsTheModelsThatAYamlFileDescribesButNotForItsFolder() {
        Sample sample = library(text -> text.replace(
                "\"alias\":\"members\"", "\"alias\":\"members\",\"patch_path\":\"library://models/docs/all.yml\""));

        sample.select = List.of("path:models/docs/*.yml");
        assertThat(sample.read(MANIFEST).models())
                .filteredOn(DeploymentModel::getSelected)
                .extracting(each -> each.getModel().getName())
                .containsExactly("members");
        sample.select = List.of("path:models/docs");
        sample.refusal(MANIFEST).hasMessageContaining("matches nothing");
    }

    private Sample library(UnaryOperator<String> change) {
        return Sample.copyOf("library", folder)
                .file(MANIFEST, change.apply(Sample.manifest("library")))
                .file(RESULTS, results(ID, "{}"));
    }

    private static String results(String invocation, String vars) {
        return "{\"metadata\": {\"invocation_id\": \"%s\"}, \"results\": [], \"args\": {\"vars\": %s}}"
                .formatted(invocation, vars);
    }

    private static JsonNode sorted(JsonNode json) {
        if (!json.isObject()) {
            return json;
        }
        Map<String, JsonNode> members = new TreeMap<>();
        json.properties().forEach(member -> members.put(member.getKey(), sorted(member.getValue())));
        return JSON.createObjectNode().setAll(members);
    }
}
