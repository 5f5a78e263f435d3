package dev.lockstep.pipeline.job;

import static java.util.Objects.requireNonNull;

import dev.lockstep.core.admit.Admit;
import dev.lockstep.core.wire.Codec;
import dev.lockstep.events.LogRecord;
import dev.lockstep.events.Origin;
import dev.lockstep.pipeline.kafka.Framing;
import dev.lockstep.pipeline.kafka.LogReader;
import dev.lockstep.pipeline.kafka.LogWriter;
import dev.lockstep.pipeline.kafka.Replies;
import dev.lockstep.pipeline.kafka.Topics;
import dev.lockstep.pipeline.profiles.JobProfiles;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.metrics.Counter;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.util.Collector;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Runs {@link Admit} under one key. It waits for each verdict to be acknowledged, so verdicts reach the log in order,
 * and a checkpoint never passes an input whose verdict could be lost.
 */
final class AdmitFunction extends KeyedProcessFunction<String, Raw, Void> {
    private static final long serialVersionUID = 1;

    private final Topics topics;
    private final String profiles;
    private transient KeyedStore store;
    private transient Counter refused;
    private transient Framing framing;
    private transient LogWriter writer;
    private transient Map<String, String> topicIds;
    private transient Map<TopicPartition, Long> lastOffsets;
    private transient @Nullable Admit admit;

    @SuppressWarnings("NullAway.Init") // Flink calls open() first.
    AdmitFunction(Topics topics, String profiles) {
        this.topics = topics;
        this.profiles = profiles;
    }

    @Override
    public void open(OpenContext context) {
        store = new KeyedStore(getRuntimeContext());
        refused = getRuntimeContext().getMetricGroup().counter("refused");
        framing = new Framing(topics);
        writer = new LogWriter(topics);
        topicIds = topicIds();
        lastOffsets = new HashMap<>();
    }

    @Override
    public void processElement(Raw raw, Context context, Collector<Void> none) throws Exception {
        if (admit == null) {
            admit = resume();
        }
        Long last = lastOffsets.put(new TopicPartition(raw.topic(), raw.partition()), raw.offset());
        if (last != null && last >= raw.offset()) {
            // Offsets fall only when the topic has been created anew.
            topicIds = topicIds();
        }
        Origin origin =
                new Origin(raw.topic(), requireNonNull(topicIds.get(raw.topic())), raw.partition(), raw.offset());
        boolean request = raw.topic().equals(topics.modelConfig());
        byte[] value = framing.incoming(request ? Codec.REQUEST : Codec.CATALOG_CHANGE, raw.value());
        Admit.Input input = new Admit.Input(origin, value, raw.value());
        Admit.Ruling ruling = request ? admit.request(input) : admit.catalogChange(input);
        refused.inc(ruling.deadLetters().size());
        ruling.deadLetters().stream().map(writer::deadLetter).toList().forEach(Replies::await);
        if (!ruling.log().isEmpty()) {
            int definitions = ruling.log().size() - 1;
            ruling.log().subList(0, definitions).stream()
                    .map(this::log)
                    .toList()
                    .forEach(Replies::await);
            LogRecord verdict = ruling.log().get(definitions);
            RecordMetadata place = Replies.await(log(verdict));
            admit.logged(place.partition(), place.offset(), verdict);
        }
    }

    @Override
    public void close() {
        if (writer != null) {
            writer.close();
        }
    }

    private Future<RecordMetadata> log(LogRecord record) {
        return writer.log(record, (place, failure) -> {});
    }

    private Admit resume() throws Exception {
        Admit resumed = new Admit(new JobProfiles(Path.of(profiles)), InstantSource.system(), store, store.read());
        try (LogReader reader = new LogReader(topics)) {
            reader.readVerdicts(
                    resumed::unread, entry -> resumed.logged(entry.partition(), entry.offset(), entry.record()));
        }
        return resumed;
    }

    private Map<String, String> topicIds() {
        try (Admin admin = topics.admin()) {
            return Replies.await(admin.describeTopics(List.of(topics.modelConfig(), topics.catalogChange()))
                            .allTopicNames())
                    .values()
                    .stream()
                    .collect(Collectors.toMap(
                            TopicDescription::name, topic -> topic.topicId().toString()));
        }
    }
}
