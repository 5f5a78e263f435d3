package dev.lockstep.pipeline.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.flink.util.InstantiationUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TopicsTest {
    @Test
    void aJobGraphHoldsNoValueOfTheSettingsFile(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("kafka settings"), """
                ssl.key.password=planted-one
                basic.auth.user.info=job:planted-two
                config.providers=env
                config.providers.env.class=org.apache.kafka.common.config.provider.EnvVarConfigProvider
                client.rack=${env:PATH}
                """);
        Topics topics = Topics.of("127.0.0.1:1", file, "test").referringTo(file);

        assertThat(new String(InstantiationUtil.serializeObject(topics), UTF_8)).doesNotContain("planted");
        assertThat(topics.resolved())
                .containsEntry("ssl.key.password", "planted-one")
                .containsEntry("basic.auth.user.info", "job:planted-two")
                .containsEntry("client.rack", System.getenv("PATH"));
    }
}
