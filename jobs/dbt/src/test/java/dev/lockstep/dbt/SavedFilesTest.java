package dev.lockstep.dbt;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.events.ModelDefinition;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Files as people save them give the same models as clean ones. */
class SavedFilesTest {
    @TempDir
    Path folder;

    @Test
    void byteOrderMarksLineEndsSemicolonsAndSpacesInPaths() {
        Sample clean = Sample.copyOf("library", folder.resolve("clean"));
        Sample saved = Sample.copyOf("library", folder.resolve("my projects"));
        Sample.contents(saved.root).forEach((name, text) -> {
            String closed = name.endsWith(".sql") ? text.stripTrailing() + ";\n\n" : text;
            saved.file(name, "\uFEFF" + closed.replace("\n", "\r\n"));
        });
        saved.file("models/.#loans.sql", "{% draft").file("models/notes.txt", "{% draft");

        assertThat(saved.read().models()).isEqualTo(clean.read().models());
    }

    @Test
    void equalSpellingsGiveEqualDefinitions() {
        ModelDefinition one = Sample.empty(folder.resolve("one"))
                .project("models: {p: {+materialized: incremental, +pre-hook: [select 1]}}")
                .model("m", "{{ config(unique_key='id', settings={'a': 1, 'b': 2}, grants={'select': 'x'}) }} select 1")
                .yaml("""
                        models:
                          - name: m
                            columns:
                              - {name: a, description: Größe, tests: [unique]}
                              - {name: b, description: Größe, tests: [unique]}
                        """)
                .model("m");
        ModelDefinition other = Sample.empty(folder.resolve("other"))
                .project("models: {p: {materialized: incremental, pre_hook: 'select 1;', +meta: {owner: x}}}")
                .model("m", """
                        {{ config({'unique_key': ['id',], 'settings': {'b': 2, 'a': 1,}, 'grants': {'select': ['x']},
                                   'on_schema_change': 'ignore', 'persist_docs': {'relation': False},},) }}
                        select 1 ;
                        """)
                .file("models/schema.yaml", """
                        ---
                        version: 2
                        models:
                          - name: m
                            columns:
                              - &column {name: a, description: Größe, data_tests: {unique: {severity: ERROR}}}
                              - {<<: *column, name: b}
                        """)
                .file("models/empty.yml", "# Nothing yet.\n")
                .model("m");

        assertThat(other).isEqualTo(one);
    }

    @Test
    void aSemicolonBeforeAClosingCommentGoesAndTheCommentStays() {
        assertThat(Sample.empty(folder)
                        .model("m", "--a:begin\nselect ';';\n--a:end")
                        .model("m")
                        .getSql())
                .isEqualTo("--a:begin\nselect ';'\n--a:end");
    }

    @Test
    void noBreakSpacesWithinJinjaAreSpaces() {
        String pasted = "{% if is_incremental() %}{% else %}{{ var('a', 1) }}{% endif %}".replace(' ', '\u00a0');
        assertThat(Sample.empty(folder).model("m", pasted).model("m").getSql()).isEqualTo("1");
    }

    @Test
    void anotherEncodingIsNamedAndNotGuessed() throws IOException {
        Sample sample = Sample.empty(folder).model("m", "");
        Files.writeString(folder.resolve("models/m.sql"), "select 'Größe'", ISO_8859_1);
        sample.refusal().hasMessage("models/m.sql: is not UTF-8 text; save it as UTF-8");
    }
}
