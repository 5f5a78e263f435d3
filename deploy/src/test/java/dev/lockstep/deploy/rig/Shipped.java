package dev.lockstep.deploy.rig;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The files that users deploy. The tests take their settings from these, and keep no copy. */
public final class Shipped {
    public static final Path ROOT = Path.of(System.getProperty("lockstep.root"));
    public static final Path KAFKA_PROPERTIES = ROOT.resolve("deploy/job/kafka.properties");

    static final YAMLMapper YAML = new YAMLMapper();

    private Shipped() {}

    public static Path jobJar() {
        Path jar = ROOT.resolve("jobs/pipeline/target/lockstep-job.jar");
        assertThat(jar).as("the job jar, which a build with -Dquick leaves out").exists();
        return jar;
    }

    public static List<JsonNode> documents(String file) {
        try (MappingIterator<JsonNode> documents =
                YAML.readerFor(JsonNode.class).readValues(ROOT.resolve(file).toFile())) {
            return documents.readAll();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static JsonNode yaml(String file) {
        return documents(file).get(0);
    }

    public static JsonNode flinkDeployment() {
        return yaml("deploy/kubernetes/flink-deployment.yaml").get("spec");
    }

    public static Map<String, String> settings(JsonNode mapping) {
        Map<String, String> settings = new TreeMap<>();
        mapping.forEachEntry((key, value) -> settings.put(key, value.asText()));
        return settings;
    }

    public static List<String> texts(JsonNode list) {
        return list.valueStream().map(JsonNode::asText).toList();
    }
}
