package dev.lockstep.pipeline.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.core.wire.Codec;
import dev.lockstep.events.DeadLetter;
import dev.lockstep.events.LogRecord;
import dev.lockstep.events.ModelFinished;
import dev.lockstep.events.Notice;
import dev.lockstep.events.Published;
import dev.lockstep.events.Verdict;
import java.time.Duration;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;

/** Writes the topics that only the job writes. Safe for many threads. */
public final class LogWriter implements AutoCloseable {
    /** On each log record: the log's partition count, which must never change. */
    static final String PARTITIONS = "partitions";

    /** On verdicts, so that admit finds them without decoding the rest. */
    static final String VERDICT = "verdict";

    private final Topics topics;
    private final Producer<byte[], byte[]> producer;
    private final Pacer pacer;
    private final Framing framing;
    private final int partitions;

    public LogWriter(Topics topics) {
        this.topics = topics;
        framing = new Framing(topics);
        producer = topics.producer();
        pacer = new Pacer(producer);
        try {
            partitions = producer.partitionsFor(topics.log()).size();
        } catch (KafkaException e) {
            close();
            throw e;
        }
    }

    public Future<RecordMetadata> log(LogRecord record, Callback callback) {
        return log(record, false, callback);
    }

    /** With {@code unhurried}, the record waits for company for as long as any may. */
    public Future<RecordMetadata> log(LogRecord record, boolean unhurried, Callback callback) {
        byte[] key = record.getTarget().getBytes(UTF_8);
        // Pinned to the count at the start, so that partitions added meanwhile cannot split a target's records.
        int partition = Math.floorMod(record.getTarget().hashCode(), partitions);
        ProducerRecord<byte[], byte[]> entry = new ProducerRecord<>(
                topics.log(), partition, key, framing.outgoing(topics.log(), Codec.LOG, Codec.LOG.encode(record)));
        entry.headers().add(PARTITIONS, Integer.toString(partitions).getBytes(UTF_8));
        if (record.getBody() instanceof Verdict) {
            entry.headers().add(VERDICT, new byte[0]);
        }
        Future<RecordMetadata> sent = producer.send(entry, callback);
        pacer.sendWithin(unhurried ? Pacer.LONGEST : patience(record.getBody()));
        return sent;
    }

    public Future<RecordMetadata> notice(String schema, Notice notice, Callback callback) {
        return producer.send(
                new ProducerRecord<>(
                        topics.changesets(), schema.getBytes(UTF_8), framing.notice(topics.changesets(), notice)),
                callback);
    }

    public Future<RecordMetadata> deadLetter(DeadLetter letter) {
        return producer.send(new ProducerRecord<>(
                topics.deadLetter(),
                framing.outgoing(topics.deadLetter(), Codec.DEAD_LETTER, Codec.DEAD_LETTER.encode(letter))));
    }

    /** Does not wait for what is unsent: the next owner works that out again. */
    @Override
    public void close() {
        pacer.close();
        producer.close(Duration.ZERO);
    }

    /** Nothing waits for a notice. */
    private static Duration patience(Object body) {
        if (body instanceof ModelFinished) {
            // Unchanged models finish by the thousand.
            return Duration.ofMillis(3);
        }
        return body instanceof Published ? Pacer.LONGEST : Duration.ZERO;
    }
}
