package dev.lockstep.pipeline.client;

import dev.lockstep.core.admit.Deployment;
import dev.lockstep.core.report.Report;
import dev.lockstep.core.wire.Codec;
import dev.lockstep.core.wire.LogEntry;
import dev.lockstep.events.Approval;
import dev.lockstep.events.Cancellation;
import dev.lockstep.events.Request;
import dev.lockstep.events.Requester;
import dev.lockstep.pipeline.kafka.Framing;
import dev.lockstep.pipeline.kafka.LogReader;
import dev.lockstep.pipeline.kafka.Replies;
import dev.lockstep.pipeline.kafka.Topics;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.function.IntToLongFunction;
import java.util.function.Supplier;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;

/**
 * Sends requests to a pipeline and reads its log. It needs only Kafka: write rights on {@code model-config} and read
 * rights on the log. Trouble with Kafka comes out as {@link BadInput}.
 */
public final class PipelineClient implements AutoCloseable {
    private static final Duration FIRST_ANSWER = Duration.ofSeconds(15);

    private final Topics topics;
    private final LogReader reader;
    private boolean sent;

    /** Connects, and stands at the beginning of the log. */
    public PipelineClient(Topics topics) {
        this.topics = topics;
        reader = call(topics, () -> new LogReader(topics, FIRST_ANSWER));
    }

    /** Sends a deployment. From here on, {@link #poll} gives the records that follow it. */
    public Report submit(String target, Deployment deployment, Requester requester) {
        String id = newId();
        return send(id, deployment.records(id, target, requester));
    }

    /** Takes the id of a held changeset, or of a deployment for all that it holds. */
    public Report approve(String target, String subject, Requester requester) {
        return request(target, new Approval(subject, requester));
    }

    /** Its report ends once the deployment has stopped. It can be called while another report is being followed. */
    public Report cancel(String target, String deployment, Requester requester) {
        return request(target, new Cancellation(deployment, requester));
    }

    public List<LogEntry> poll(Duration timeout) {
        return call(topics, () -> reader.poll(timeout));
    }

    /** Passes on the records from where it stands to the end of the log, as that is now. */
    public void readToEnd(Consumer<LogEntry> sink) {
        run(() -> reader.readToEnd(sink));
    }

    /** Goes on from each partition's given offset. */
    public void seek(IntToLongFunction from) {
        reader.seek(from);
    }

    public void skipToEnd() {
        run(reader::skipToEnd);
    }

    @Override
    public void close() {
        reader.close();
    }

    private Report request(String target, Object body) {
        String id = newId();
        return send(id, List.of(Codec.REQUEST.encode(new Request(id, target, body))));
    }

    private Report send(String id, List<byte[]> values) {
        if (!sent) {
            skipToEnd();
        }
        sent = true;
        Framing framing = new Framing(topics);
        run(() -> {
            try (Producer<byte[], byte[]> producer = topics.producer()) {
                List<Future<RecordMetadata>> replies = new ArrayList<>();
                for (byte[] value : values) {
                    Future<RecordMetadata> reply = producer.send(new ProducerRecord<>(
                            topics.modelConfig(), framing.outgoing(topics.modelConfig(), Codec.REQUEST, value)));
                    // A send that fails at once, as for want of rights, would fail as slowly for each record.
                    if (reply.isDone()) {
                        Replies.await(reply);
                    }
                    replies.add(reply);
                }
                producer.flush();
                replies.forEach(Replies::await);
            }
        });
        return new Report(id);
    }

    private void run(Runnable action) {
        call(topics, () -> {
            action.run();
            return action;
        });
    }

    private static <T> T call(Topics topics, Supplier<T> action) {
        try {
            return action.get();
        } catch (KafkaException e) {
            throw Replies.explain(topics, e);
        }
    }

    /** Sorts by time, and is short enough to type. */
    private static String newId() {
        return DateTimeFormatter.ofPattern("yyyyMMdd-HHmmss-")
                        .withZone(ZoneOffset.UTC)
                        .format(Instant.now())
                + HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextInt());
    }
}
