package dev.lockstep.cli.audit;

import dev.lockstep.console.Log;
import dev.lockstep.core.wire.LogEntry;
import dev.lockstep.pipeline.client.PipelineClient;
import dev.lockstep.pipeline.kafka.Topics;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A pipeline's log, for the console. It connects when it is first read. */
public final class KafkaLog implements Log {
    private final String name;
    private final Topics topics;
    private final List<String> options;
    private @Nullable PipelineClient client;

    public KafkaLog(String name, Topics topics, List<String> options) {
        this.name = name;
        this.topics = topics;
        this.options = options;
    }

    public static KafkaLog embedded(Path home, Topics topics) {
        return new KafkaLog("The pipeline under " + home, topics, List.of("--home", home.toString()));
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public List<String> options() {
        return options;
    }

    @Override
    public boolean isLive() {
        return true;
    }

    @Override
    public void readOn(Consumer<LogEntry> sink) {
        if (client == null) {
            client = new PipelineClient(topics);
        }
        client.readToEnd(sink);
    }

    @Override
    public void close() {
        if (client != null) {
            client.close();
        }
    }
}
