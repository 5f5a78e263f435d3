package dev.lockstep.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lockstep.core.model.Limits;
import dev.lockstep.deploy.rig.Shipped;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.junit.jupiter.api.Test;

/** No container runs in the tests, so these hold the files to what the cluster of plain processes has proved. */
class ManifestsTest {
    private final JsonNode services = Shipped.yaml("docker-compose.yml").get("services");
    private final JsonNode operator = Shipped.flinkDeployment();

    @Test
    void composeAndTheOperatorStartTheJarsEntryPoint() throws IOException {
        try (JarFile jar = new JarFile(Shipped.jobJar().toFile())) {
            String main = jar.getManifest().getMainAttributes().getValue("Main-Class");

            assertThat(operator.at("/job/entryClass").asText()).isEqualTo(main);
            assertThat(Shipped.texts(services.at("/jobmanager/command")))
                    .startsWith("standalone-job", "--job-classname", main)
                    .filteredOn(word -> word.startsWith("--") && !word.equals("--job-classname"))
                    .isSubsetOf(Shipped.texts(operator.at("/job/args")));
        }
        assertThat(dockerfile())
                .contains(Shipped.ROOT.relativize(Shipped.jobJar()) + " "
                        + operator.at("/job/jarURI").asText().replace("local://", ""));
    }

    @Test
    void theJarHoldsNeitherFlinkNorAServer() throws IOException {
        try (JarFile jar = new JarFile(Shipped.jobJar().toFile())) {
            assertThat(jar.stream().map(JarEntry::getName))
                    .contains("dev/lockstep/databricks/DatabricksWarehouse.class")
                    .filteredOn(name -> name.matches("(org/apache/flink/runtime|org/apache/spark|org/slf4j|kafka/server"
                            + "|dev/lockstep/(embedded|localwarehouse|cli))/.*"))
                    .isEmpty();
        }
    }

    @Test
    void imagesHaveTheVersionsThatTheJobIsBuiltWith() throws IOException {
        String flink = System.getProperty("flink.version");

        assertThat(dockerfile()).contains("FROM flink:" + flink + "-java17");
        assertThat(flink)
                .startsWith(operator.get("flinkVersion").asText().substring(1).replace('_', '.') + ".");
        assertThat(services.at("/kafka/image").asText()).endsWith(":" + System.getProperty("kafka.version"));
    }

    @Test
    void theOperatorRepeatsTheImagesSettings() {
        Map<String, String> settings = Shipped.settings(operator.get("flinkConfiguration"));
        settings.put("parallelism.default", operator.at("/job/parallelism").asText());
        settings.put(
                "jobmanager.memory.process.size",
                operator.at("/jobManager/resource/memory").asText());
        settings.put(
                "taskmanager.memory.process.size",
                operator.at("/taskManager/resource/memory").asText());

        assertThat(settings).containsAllEntriesOf(Shipped.settings(Shipped.yaml("deploy/flink.yaml")));
        assertThat(settings.keySet())
                .as("a reporter listens on every interface")
                .noneMatch(key -> key.startsWith("metrics."));
    }

    @Test
    void composePublishesOnLoopbackAlone() {
        List<String> ports = services.findValues("ports").stream()
                .flatMap(list -> Shipped.texts(list).stream())
                .toList();

        assertThat(ports).isNotEmpty().allMatch(port -> port.startsWith("127.0.0.1:"));
    }

    @Test
    void everyTopicTakesTheLargestRecord() {
        assertThat(Shipped.documents("deploy/kafka/topics.yaml"))
                .extracting(topic -> topic.at("/spec/config/max.message.bytes").asInt())
                .containsOnly(Limits.RECORD_BYTES);
    }

    private static String dockerfile() throws IOException {
        return Files.readString(Shipped.ROOT.resolve("deploy/Dockerfile"));
    }
}
