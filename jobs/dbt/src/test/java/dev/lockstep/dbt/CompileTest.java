package dev.lockstep.dbt;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.lockstep.core.model.Config;
import dev.lockstep.core.warehouse.Profile;
import dev.lockstep.events.DataTest;
import dev.lockstep.events.ModelDefinition;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The route through dbt, against a stand-in that answers with the two manifests that dbt 1.11 gave for this project
 * while the table of {@code returns} existed and the others did not.
 */
class CompileTest {
    @TempDir
    Path folder;

    private Sample sample;
    private Path seen;

    @BeforeEach
    void project() throws IOException {
        sample = Sample.copyOf("lending", folder.resolve("my project"));
        seen = Files.createDirectory(folder.resolve("seen"));
        dbt("""
                case " $* " in *" --full-refresh "*) pass=first ;; *) pass=second ;; esac
                printf '%s\\n' "$@" > "$SEEN/$pass.arguments"
                pwd > "$SEEN/folder"
                cp -RL . "$SEEN/$pass"
                while [ $# -gt 0 ]; do
                  case "$1" in
                    --target-path) mkdir -p "$2" && cp "$MANIFESTS/lending-$pass.json" "$2/manifest.json" ;;
                    --profiles-dir) cp "$2/profiles.yml" "$SEEN" ;;
                  esac
                  shift
                done
                """);
    }

    @Test
    void givesBothFormsAndRenderedHooksEvenWithoutTheTable() {
        Project project = sample.read();
        ModelDefinition renewals = Sample.model(project, "renewals");

        assertThat(renewals.getSql()).endsWith("'__lockstep_secret_SALT__' as salt from numbers(5)");
        assertThat(renewals.getIncrementalSql()).endsWith("where id > (select max(id) from `lending`.`renewals`)");
        assertThat(renewals.getPostHooks()).containsExactly("optimize table `lending`.`renewals` final");
        assertThat(renewals.getIncrementalPostHooks()).containsExactly("optimize table `lending`.`renewals`");
        assertThat(renewals.getFrozenAt()).isNull();
        assertThat(renewals.getTests()).extracting(DataTest::getKind).containsExactly("sql", "unique");
        assertThat(Sample.model(project, "totals").getPostHooks())
                .containsExactly("optimize table `lending`.`totals` final");
        assertThat(project.onRunStart()).containsExactly("create database if not exists lending_audit");
        assertThat(project.onRunEnd()).isEmpty();
        assertThat(project.notes()).anyMatch(note -> note.endsWith("results: lending-on-run-end-0"));
    }

    @Test
    void aWatermarkIsAskedForOnlyWhereItsTableExistsAndIsMarkedFrozen() {
        Project project = sample.read();

        assertThat(Sample.model(project, "returns").getIncrementalSql()).endsWith("where id > 100");
        assertThat(Sample.model(project, "returns").getFrozenAt()).isNotNull();
        assertThat(Sample.model(project, "holds").getIncrementalSql()).isNull();
        Map<String, String> given = Sample.contents(seen);
        assertThat(given.get("second/models/holds.sql"))
                .contains("lockstep_again")
                .doesNotContain("lockstep_certain");
        assertThat(given.get("second/models/renewals.sql")).contains("lockstep_certain");
    }

    @Test
    void aHookThatWouldRunWhileItIsRenderedIsNeverRendered() {
        assertThat(sample.model("visited").getRefusal()).contains("queries the warehouse while dbt renders it");
        assertThat(Sample.contents(seen).get("second/models/visited.sql")).doesNotContain("lockstep");
    }

    @Test
    void aModelThatLooksForItsOwnTableIsRefusedOnceBothPassesGiveOneForm() {
        Sample manifests = Sample.empty(folder.resolve("manifests"));
        sample.environment.put("MANIFESTS", manifests.root.toString());
        String first = Sample.manifest("lending-first")
                .replace("{{ newer('id') }}", "{% if load_relation(this) %}{% endif %}");
        String filter = "where id > (select max(id) from `lending`.`renewals`)";
        manifests.file("lending-first.json", first).file("lending-second.json", Sample.manifest("lending-second"));
        assertThat(sample.model("renewals").getRefusal()).isNull();

        manifests.file("lending-first.json", first.replace("from numbers(5) \"", "from numbers(5) " + filter + "\""));
        assertThat(sample.model("renewals").getRefusal()).contains("looks for its own table");
    }

    @Test
    void worksOnACopyThatIsGoneAfterwards() {
        sample.file("macros/own.sql", "{% macro is_incremental() %}{{ return(false) }}{% endmacro %}");
        sample.vars = "{note: \"a'; $(b)\"}";
        sample.select = List.of("+totals returns");
        Map<String, String> before = Sample.contents(sample.root);
        sample.read();

        Map<String, String> given = Sample.contents(seen);
        assertThat(Sample.contents(sample.root)).isEqualTo(before);
        assertThat(Path.of(given.get("folder").strip())).doesNotExist();
        assertThat(given.get("first.arguments").lines())
                .containsSequence("--vars", sample.vars)
                .containsSequence("--select", "+totals returns");
        assertThat(given.get("first/macros/own.sql")).contains("macro lockstep_own_is_incremental()");
        assertThat(given.get("first/macros/lockstep_compile.sql"))
                .contains("lockstep_own_is_incremental()", "dbt.should_full_refresh()");
    }

    @Test
    void dbtGetsTheAddressOfTheEmbeddedEngine() {
        sample.file(
                "profiles.yml", "lending: {outputs: {default: {type: clickhouse, host: embedded, schema: lending}}}");
        Config running = new Config(
                "",
                JsonNodeFactory.instance.objectNode().put("host", "127.0.0.1").put("port", "4711"));
        Project project = Projects.read(sample.root, sample.options(), profile -> new Profile(running, Map.of()));

        assertThat(Sample.contents(seen).get("profiles.yml")).contains("127.0.0.1", ": 4711");
        assertThat(project.profile().embedded()).isTrue();
    }

    @Test
    void aSavedCompileDeploysElsewhereWithoutDbtOrSecretsInIt() {
        Sample elsewhere = Sample.empty(folder.resolve("elsewhere"))
                .file("profiles.yml", Sample.contents(sample.root).get("profiles.yml"));
        sample.vars = "{a: 2, b: x}";
        Project compiled = Projects.compile(
                sample.root, sample.options(), UnaryOperator.identity(), elsewhere.root.resolve("saved.json"));
        Project loaded = elsewhere.read("saved.json");

        assertThat(Sample.contents(elsewhere.root).get("saved.json")).doesNotContain(Sample.SALT);
        assertThat(loaded.models()).isEqualTo(compiled.models());
        assertThat(loaded.onRunStart()).isEqualTo(compiled.onRunStart());
        elsewhere.vars = "{b: 'x', a: 2}";
        assertThat(elsewhere.read("saved.json").models()).isEqualTo(compiled.models());
        elsewhere.vars = "{a: 1}";
        elsewhere.refusal("saved.json").hasMessageContaining("give --vars to `lockstep compile`");
        elsewhere
                .file("profiles.yml", "lending: {outputs: {dev: {type: clickhouse, schema: other}}}")
                .refusal("saved.json")
                .hasMessageContaining("was compiled for the schema lending, but the target dev has other");
    }

    @Test
    void aBareManifestRefusesOnlyTheModelsThatNeedDbt() {
        String manifest = Sample.manifest("lending-first").replace("on-run-start\"]", "unused\"]");
        Project project = sample.file("target/manifest.json", manifest).read("target/manifest.json");
        assertThat(Sample.model(project, "renewals").getRefusal()).contains("run `lockstep compile`");

        sample.file("target/manifest.json", Sample.manifest("lending-first"))
                .refusal("target/manifest.json")
                .hasMessageContaining("did not compile the hook lending-on-run-start-0");
    }

    @Test
    void showsWhyDbtFailedWithoutSecrets() throws IOException {
        dbt("echo \"Database Error near $SALT as $CH_PASSWORD\"; exit 1");
        sample.environment.put("CH_PASSWORD", "hunter2");
        sample.refusal()
                .hasMessageContaining("Database Error near")
                .hasMessageNotContaining(Sample.SALT)
                .hasMessageNotContaining("hunter2");
    }

    private void dbt(String script) throws IOException {
        Path program = Files.writeString(folder.resolve("dbt"), "#!/bin/sh\n" + script);
        assertThat(program.toFile().setExecutable(true)).isTrue();
        sample.environment.putAll(Map.of(
                "PATH", folder + ":/usr/bin:/bin",
                "SEEN", seen.toString(),
                "MANIFESTS", Sample.RESOURCES.resolve("manifests").toString()));
    }
}
