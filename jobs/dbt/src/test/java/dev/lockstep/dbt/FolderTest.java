package dev.lockstep.dbt;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.lockstep.events.DataTest;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.RelationName;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FolderTest {
    @TempDir
    Path folder;

    @Test
    void mergesConfigFromProjectToFolderToYamlToFile() {
        Project project = Sample.copyOf("library", folder).read();

        ModelDefinition fines = Sample.model(project, "fines");
        assertThat(fines.getRelation()).isEqualTo(new RelationName("", "library_marts", "Fines"));
        assertThat(fines.getMaterialized()).isEqualTo("table");
        assertThat(fines.getConfig())
                .containsEntry("grants", "{\"select\":[\"reader\",\"analyst\"]}")
                .containsEntry("settings", "{\"allow_nullable_key\":1}")
                .doesNotContainKeys("incremental_strategy", "on_schema_change", "tags", "alias");
        assertThat(Sample.model(project, "loans").getPostHooks())
                .containsExactly("optimize table `library_marts`.`loans`", "select 'loans'", "select 1");
        assertThat(project.models()).hasSize(5);
        assertThat(project.notes()).containsExactly("Left to dbt: seeds: branches");
        assertThat(project.onRunStart()).containsExactly("create database if not exists library_audit");
    }

    @Test
    void anIncrementalHasBothFormsOfItsQueryAndHooks() {
        Sample sample = Sample.copyOf("library", folder);
        sample.vars = "{grace_days: 1}";
        ModelDefinition loans = sample.model("loans");

        assertThat(loans.getSql()).endsWith("where 1");
        assertThat(loans.getIncrementalSql()).endsWith("(select max(day) from `library_marts`.`loans`) - 1");
        assertThat(loans.getPreHooks()).isEmpty();
        assertThat(loans.getIncrementalPreHooks())
                .containsExactly("delete from `library_marts`.`loans` where days < 0");
        assertThat(loans.getParents()).containsExactly(new RelationName("", "library_raw", "loans"));
    }

    @Test
    void aDataRunMarksOnlySelectedIncrementals() {
        Sample sample = Sample.copyOf("library", folder);
        assertThat(sample.read().asDataRun().models())
                .filteredOn(each -> each.getModel().getDataRun())
                .extracting(each -> each.getModel().getName())
                .containsExactly("loans");
        sample.exclude = List.of("loans");
        assertThat(sample.read().asDataRun().models())
                .noneMatch(each -> each.getModel().getDataRun());
    }

    @Test
    void databricksNamesAreInLowerCaseAndAForeignKeyIsNoParent() {
        Sample sample = Sample.empty(folder)
                .output("type: databricks, catalog: Main, schema: Sales")
                .project("flags: {use_materialization_v2: true}\nmodels: {+databricks_tags: {team: a}}")
                .model("People", "{{ config(catalog='HR') }} select * from {{ source('Raw', 'Odd`Name') }}")
                .model("orders", "{{ config(databricks_tags={'pii': 'no'}) }} select 1 as person")
                .yaml("""
                        sources: [{name: Raw, tables: [{name: Odd`Name}]}]
                        models:
                          - name: orders
                            constraints: [{type: foreign_key, columns: person, to: "ref('People')", to_columns: [id]}]
                        """);

        assertThat(sample.model("People").getRelation()).isEqualTo(new RelationName("hr", "sales", "people"));
        assertThat(sample.model("People").getSql()).isEqualTo("select * from `main`.`raw`.`odd``name`");
        assertThat(sample.model("orders").getParents()).isEmpty();
        assertThat(sample.model("orders").getConfig())
                .isEqualTo(Map.of(
                        "databricks_tags",
                        "{\"pii\":\"no\",\"team\":\"a\"}",
                        "constraints",
                        "[{\"columns\":[\"person\"],\"to\":\"`hr`.`sales`.`people`\",\"to_columns\":[\"id\"],"
                                + "\"type\":\"foreign_key\"}]"));
        assertThat(sample.read().notes()).singleElement().asString().endsWith("use_materialization_v2");
        sample.project("flags: {use_replace_on_for_insert_overwrite: false}")
                .refusal()
                .hasMessageStartingWith("dbt_project.yml:3: use_replace_on_for_insert_overwrite");
    }

    @Test
    void namesAndCommentsStayText() {
        ModelDefinition model = Sample.empty(folder)
                .model("a", "{{ config(alias=\"o'k`;\\\\x\") }} select ';'")
                .model("b", "select * from {{ ref('a') }}")
                .yaml("models: [{name: b, description: 'it''s `é`; \\n'}]")
                .model("b");

        assertThat(model.getParents()).containsExactly(new RelationName("", "s", "o'k`;\\x"));
        assertThat(model.getSql()).isEqualTo("select * from `s`.`o\\'k\\`;\\\\x`");
        assertThat(model.getDescription()).isEqualTo("it's `é`; \\n");
    }

    @Test
    void aTestRunsWithTheLastModelThatItReads() {
        Sample sample = Sample.empty(folder)
                .model("a", "select 1 as id")
                .model("child", "select id from {{ ref('a') }}")
                .model("z", "select 1 as id")
                .model("off", "{{ config(enabled=false) }} select 1")
                .yaml("""
                        models:
                          - name: a
                            columns:
                              - name: id
                                tests:
                                  - relationships: {name: to_child, to: ref('child'), field: id}
                                  - relationships: {name: to_z, to: ref('z'), field: id}
                                  - relationships: {name: to_off, to: ref('off'), field: id}
                        """);

        assertThat(sample.model("a").getTests())
                .extracting(DataTest::getName, DataTest::getKind)
                .containsExactly(tuple("to_z", "relationships"));
        DataTest later = sample.model("child").getTests().get(0);
        assertThat(later.getKind()).isEqualTo("sql");
        assertThat(later.getSql()).contains("FROM `s`.`a`", "FROM `s`.`child`");
    }

    @Test
    void listsWhatStaysWithDbtAndReadsItsRelations() {
        Project project = Sample.empty(folder)
                .project("models:\n  p:\n    persist_docs: {relation: true}")
                .file("packages.yml", "packages: [{package: some/tools, version: 1}]")
                .file("dbt_packages/tools/dbt_project.yml", "name: tools\non-run-end: '{{ report() }}'")
                .file("dbt_packages/tools/macros/m.sql", "{% materialization by_period, adapter='clickhouse' %}")
                .file("snapshots/history.sql", "{% snapshot history %} select 1 {% endsnapshot %}")
                .file("models/forecast.py", "def model(dbt, session): pass")
                .model("odd", "{{ config(materialized='by_period') }} select 1")
                .model("m", "select * from {{ ref('odd') }}")
                .yaml("models: [{name: m, tests: [tools.recent]}, {name: typo}]")
                .read();

        assertThat(project.models()).hasSize(1);
        assertThat(Sample.model(project, "m").getConfig())
                .as("dbt takes a dictionary without + for a folder")
                .isEmpty();
        assertThat(Sample.model(project, "m").getParents()).containsExactly(new RelationName("", "s", "odd"));
        assertThat(project.notes())
                .contains(
                        "Left to dbt: Python models: forecast",
                        "Left to dbt: snapshots: history",
                        "Left to dbt: models with the custom materialization by_period: odd",
                        "Left to dbt: the hooks of packages: tools",
                        "Left to dbt: the tests of packages: tools.recent on m",
                        "Described in YAML, but no such model exists: typo at models/schema.yml:1")
                .anyMatch(note -> note.endsWith("needs a +): persist_docs at dbt_project.yml:5"));
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '§', textBlock = """
            macros/x.sql => ¶{% macro generate_schema_name(a, b) %}{% endmacro %} => macros/x.sql:2: a macro that overrides generate_schema_name is outside
            macros/x.sql => {%- macro ref(a) %}{% endmacro %} => macros/x.sql:1: a macro that overrides ref is outside
            macros/x.sql => {% macro clickhouse__test_unique() %}{% endmacro %} => macros/x.sql:1: a macro that overrides clickhouse__test_unique
            packages.yml => packages: [{local: ../x}] => packages.yml:1: a package that `dbt deps` has not installed
            selectors.yml => selectors: [{name: x, default: true}] => selectors.yml:1: a default selector is not supported
            models/x.yml => models: [{name: a, tests: [positive]}] => models/x.yml:1: the test positive is outside
            models/x.yml => models: [{name: a, versions: [{v: 1}]}] => models/x.yml:1: a model with versions is outside
            models/x.yml => models:¶- name: a¶  description: a: b => models/x.yml:3: is not valid YAML
            models/x.yml => models:¶- name: a¶  name: b => models/x.yml:3: the key name appears twice
            models/x.yml => models:¶- name: a¶  description: {{ doc('a') }} => models/x.yml:3: a key must be text
            models/x.yml => models:¶- name: a¶- name: a => models/x.yml:3: a is also described at models/x.yml:2
            models/x.yml => models:¶- description: a => models/x.yml:2: name is missing
            models/x.yml => models: [a] => models/x.yml:1: each of models must be a dictionary
            models/x.yml => a: &a [*a] => models/x.yml:1: an anchor holds itself
            models/x.yml => models: [{name: a, tests: [unique]}] => models/x.yml:1: the test unique needs column_name
            models/b.sql => ¶select {{ ref('c') }} => models/b.sql:2: the model c does not exist
            models/b.sql => select {{ source('x', 'y') }} => models/b.sql:1: the source x.y does not exist
            models/b.sql => select 1¶from {{ ref('a') }} => models/a.sql:1: models read each other in a cycle: a -> b -> a
            models/b.sql => {{ config(enabled=false) }} => models/a.sql:1: the model b is disabled
            models/b.sql => {{ config(enabled='no') }} => models/b.sql:1: enabled must be true or false
            models/b.sql => {{ config(alias='a') }} select 1 => models/a.sql: builds s.a, as models/b.sql does
            models/b.sql => {# later #} => models/b.sql: has no SQL
            models/x/b.sql => select 2 => models/x/b.sql: the name b is taken by models/b.sql
            """)
    void saysWhereAndWhy(String file, String text, String message) {
        Sample.empty(folder)
                .model("a", "select * from {{ ref('b') }}")
                .model("b", "select 1")
                .file(file, text.replace('¶', '\n'))
                .refusal()
                .hasMessageStartingWith(message);
    }

    @Test
    void aMissingVariableMattersOnlyIfItsModelIsSelected() {
        Sample sample = Sample.empty(folder).model("a", "select 1").model("b", "select {{ var('day') | int }}");
        sample.refusal().hasMessageContaining("the variable day");
        sample.select = List.of("a");
        assertThat(sample.read().models()).hasSize(2);
    }

    @Test
    void aTestThatDbtAcceptsNeverStopsTheProject() {
        Project project = Sample.empty(folder)
                .model("a", "select 1 as id")
                .file("tests/old.sql", "select * from {{ ref('a') }}, {{ source('raw', 'lost') }}")
                .yaml("""
                        models:
                          - name: a
                            columns:
                              - name: id
                                tests:
                                  - accepted_values: {name: nullable, values: [1, null]}
                                  - accepted_values: {name: empty, values: []}
                                  - unique: {name: ranged, error_if: between 1 and 5}
                                  - relationships: {to: ref('deleted'), field: id}
                        """)
                .read();

        assertThat(Sample.model(project, "a").getTests())
                .extracting(DataTest::getName, DataTest::getConfig)
                .containsExactly(tuple("nullable", Map.of("values", "[1]")));
        assertThat(project.notes())
                .containsExactly(
                        "Tests are skipped that read what does not exist: deleted, source raw.lost",
                        "Left to dbt: tests whose values or thresholds are not plain: empty, ranged");
    }
}
