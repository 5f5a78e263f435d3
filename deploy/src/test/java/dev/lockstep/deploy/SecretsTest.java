package dev.lockstep.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.core.model.Secrets;
import dev.lockstep.deploy.rig.ClickHouse;
import dev.lockstep.deploy.rig.Program;
import dev.lockstep.deploy.rig.Projects;
import dev.lockstep.deploy.rig.Search;
import dev.lockstep.embedded.EmbeddedKafka;
import dev.lockstep.pipeline.kafka.Topics;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Plants secrets, deploys models that use them and one that fails over one, and then looks for them everywhere. */
class SecretsTest {
    private static final Map<String, String> MODELS = Map.of(
            "salted",
            "select toUInt64(1) as id, '{{ env_var('SALT') }}' as salt",
            "salted_view",
            "select concat('{{ env_var('SALT') }}', '!') as salt",
            "lookup",
            """
            {{ config(materialized='dictionary', fields=[('id', 'UInt64'), ('salt', 'String')], primary_key='id',
                      layout='HASHED()', lifetime='0', source_type='clickhouse') }}
            select id, salt from {{ ref('salted') }}
            """,
            "remote_lookup",
            """
            {{ config(materialized='dictionary', fields=[('id', 'UInt64'), ('salt', 'String')], primary_key='id',
                      layout='HASHED()', lifetime='0', source_type='clickhouse',
                      connection_overrides={'user': 'reader', 'password': env_var('DBT_ENV_SECRET_SOURCE')}) }}
            select id, salt from {{ ref('salted') }}
            """,
            "unknown_column",
            "{{ config(materialized='table') }} select `{{ env_var('SALT') }}` from system.one",
            "unparsable",
            "{{ config(materialized='table') }} select toUInt8(salt) as n from {{ ref('salted') }}");

    private final String salt = "salt" + UUID.randomUUID();
    private final String sourcePassword = "source" + UUID.randomUUID();
    private final StringBuilder output = new StringBuilder();

    @TempDir
    Path folder;

    @Test
    void noSecretIsInATopicACheckpointALogFileOrAnyOutput() throws Exception {
        Path project = folder.resolve("project");
        Path home = project.resolve(".lockstep");
        List<String> secrets;
        try (ClickHouse warehouse = new ClickHouse(folder.resolve("warehouse"))) {
            secrets = List.of(warehouse.password(), sourcePassword, salt);
            Projects.write(project, """
                    type: clickhouse
                    host: 127.0.0.1
                    port: %d
                    schema: shop
                    user: %s
                    password: "{{ env_var('PASSWORD') }}"
                    secret_env_vars: [SALT]
                    """.formatted(warehouse.port(), warehouse.user()), MODELS);
            useEveryCommand(new Program(
                    project,
                    Map.of("PASSWORD", warehouse.password(), "DBT_ENV_SECRET_SOURCE", sourcePassword, "SALT", salt)));

            assertThat(warehouse.sql("SELECT dictGet('shop.lookup', 'salt', 1), salt FROM shop.salted_view"))
                    .as("the warehouse got the real values")
                    .isEqualTo(salt + "\t" + salt + "!");
        }

        List<String> placeholder = List.of(Secrets.placeholder("SALT"));
        assertThat(output).contains(placeholder).doesNotContain(secrets);
        assertThat(Search.files(project, placeholder)).anyMatch(file -> file.contains("checkpoints"));
        assertThat(Search.files(project, secrets))
                .as("only the job's own profiles hold them")
                .isNotEmpty()
                .allMatch(file -> file.startsWith(".lockstep/targets/"))
                .allSatisfy(file -> assertThat(Files.getPosixFilePermissions(project.resolve(file)))
                        .isEqualTo(PosixFilePermissions.fromString("rw-------")));
        try (EmbeddedKafka kafka = EmbeddedKafka.start(home.resolve("kafka"))) {
            Topics topics = new Topics(kafka.bootstrapServers(), Map.of(), Topics.DEFAULT_PREFIX);
            assertThat(Search.topics(topics, placeholder))
                    .contains(topics.modelConfig(), topics.log(), topics.changesets());
            assertThat(Search.topics(topics, secrets)).isEmpty();
        }
    }

    private void useEveryCommand(Program commands) throws IOException {
        try {
            output.append(commands.lockstep("up").exits(0));
            output.append(commands.lockstep("apply", "--verbose").exits(1));
            output.append(commands.lockstep("plan", "--json").output());
            output.append(commands.lockstep("history", "--verbose").exits(0));
            output.append(commands.lockstep("replay", "--verify").exits(0));
        } finally {
            output.append(commands.lockstep("down").output());
        }
    }
}
