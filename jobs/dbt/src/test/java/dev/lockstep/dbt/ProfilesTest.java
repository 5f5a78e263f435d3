package dev.lockstep.dbt;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.core.model.Secrets;
import dev.lockstep.core.warehouse.Profile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ProfilesTest {
    @TempDir
    Path folder;

    @Test
    void searchesInDbtsOrder() throws IOException {
        Sample sample = Sample.empty(folder);
        for (String place : List.of("option", "variable", "home/.dbt")) {
            sample.file(place + "/profiles.yml", "p: {outputs: {default: {type: clickhouse, schema: " + place + "}}}");
        }
        sample.environment.put("DBT_PROFILES_DIR", folder.resolve("variable").toString());
        ReadOptions option =
                new ReadOptions(folder.resolve("option"), null, null, List.of(), List.of(), sample.environment);

        assertThat(Projects.read(folder, option).environment()).isEqualTo("default:option");
        assertThat(sample.read().environment()).isEqualTo("default:variable");
        sample.environment.remove("DBT_PROFILES_DIR");
        assertThat(sample.read().environment()).isEqualTo("dev:s");
        Files.delete(folder.resolve("profiles.yml"));
        assertThat(sample.read().environment()).isEqualTo("default:home/.dbt");
    }

    @Test
    void rendersTheChosenTargetWithoutReadingModels() {
        Sample sample = Sample.copyOf("library", folder).model("broken", "{{");
        sample.environment.put("CH_PORT", "9999");
        sample.target = "prod";
        Profile profile = Projects.profile(folder, sample.options());

        assertThat(profile.settings().texts())
                .containsEntry("port", "9999")
                .containsEntry("schema", "\"live\"")
                .doesNotContainKey("secret_env_vars");
        sample.target = "stage";
        sample.refusal()
                .hasMessageContaining("profiles.yml:3: the profile library has no target stage")
                .hasMessageContaining("[dev, prod]");
    }

    @Test
    void theJobGetsEveryOutputThatRenders() {
        Sample.empty(folder).file("profiles.yml", """
                config: {use_colors: true}
                a:
                  outputs:
                    here: {type: clickhouse, host: one}
                    elsewhere: {type: clickhouse, host: "{{ env_var('UNSET') }}"}
                    other: {type: postgres}
                b: {outputs: {here: {type: databricks, host: two}}}
                """);

        assertThat(Profiles.all(folder.resolve("profiles.yml"), Map.of()))
                .extracting(profile -> profile.settings().required("host"))
                .containsExactly("one", "two");
    }

    @Test
    void secretsTravelAsPlaceholders() {
        Sample sample = Sample.empty(folder)
                .output("type: clickhouse, secret_env_vars: SALT, password: \"{{ env_var('PASSWORD') }}\"")
                .project("vars: {salt: \"{{ env_var('SALT') }}\"}\n"
                        + "models: {+connection_overrides: {password: \"{{ env_var('PASSWORD') }}\"}}")
                .model("m", """
                        {{ config(post_hook="select {{ env_var('DBT_ENV_SECRET_PIN') | int }}") }}
                        select '{{ var("salt") }}'
                        """);
        sample.environment.putAll(Map.of("PASSWORD", "hunter2", "DBT_ENV_SECRET_PIN", "90210"));
        Project project = sample.read();

        assertThat(project.toString() + sample.options()).doesNotContain(Sample.SALT, "hunter2", "90210");
        assertThat(new Secrets(project.profile().secrets())
                        .reveal(project.models().toString()))
                .contains("select '" + Sample.SALT + "'", "hunter2", "select 90210");
    }

    @Test
    void aSecretThatCouldNotBeHiddenIsRefused() {
        Sample sample = Sample.empty(folder).output("type: clickhouse, secret_env_vars: [SALT]");
        sample.model("m", "{{ config(connection_overrides={'password': 'hunter2'}) }} select 1")
                .refusal()
                .hasMessageContaining("secret_env_vars")
                .hasMessageNotContaining("hunter2");
        sample.model("m", "{{ config(alias=env_var('SALT')) }} select 1")
                .refusal()
                .hasMessageContaining("holds a secret");
        sample.environment.remove("SALT");
        sample.refusal().hasMessageEndingWith("the secret variable SALT is not set");
    }

    @ParameterizedTest
    @ValueSource(strings = {"*hunter2", "\"hunter2", "'{{hunter2}}'", "\"{{ 'hunter2' | as_bool }}\""})
    void noMessageShowsAPassword(String password) {
        Sample.empty(folder)
                .output("type: clickhouse, password: " + password)
                .refusal()
                .hasMessageContaining("profiles.yml:")
                .hasMessageNotContaining("hunter2")
                .hasNoCause();
    }

    @Test
    void targetsThatShareASchemaAreDifferentEnvironments() {
        Sample sample = Sample.empty(folder).file("profiles.yml", """
                p:
                  outputs:
                    dev: {type: databricks, catalog: dev, schema: analytics}
                    prod: {type: databricks, catalog: prod, schema: analytics}
                """);

        sample.target = "dev";
        assertThat(sample.read().environment()).isEqualTo("dev:dev.analytics");
        sample.target = "prod";
        assertThat(sample.read().environment()).isEqualTo("prod:prod.analytics");
    }
}
