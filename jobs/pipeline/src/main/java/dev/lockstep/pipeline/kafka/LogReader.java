package dev.lockstep.pipeline.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.core.model.BadInput;
import dev.lockstep.core.wire.LogEntry;
import dev.lockstep.events.Verdict;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.IntToLongFunction;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.header.Header;

/** Reads {@code lockstep.log}, each partition in order, starting at its beginning. One thread at a time. */
public final class LogReader implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofSeconds(30);
    private static final Duration POLL = Duration.ofMillis(200);

    private final KafkaConsumer<byte[], byte[]> consumer;
    private final Framing framing;
    private final List<TopicPartition> partitions;

    public LogReader(Topics topics) {
        this(topics, PATIENCE);
    }

    /** Waits no longer than {@code patience} for Kafka's first answer. */
    public LogReader(Topics topics, Duration patience) {
        framing = new Framing(topics);
        consumer = topics.consumer();
        try {
            partitions = consumer.partitionsFor(topics.log(), patience).stream()
                    .map(partition -> new TopicPartition(partition.topic(), partition.partition()))
                    .toList();
            if (partitions.isEmpty()) {
                throw new BadInput("Kafka at " + topics.bootstrap() + " has no topic " + topics.log()
                        + "; start the job first, or give the prefix that it uses");
            }
        } catch (RuntimeException e) {
            consumer.close();
            throw e;
        }
        consumer.assign(partitions);
    }

    /** The number of records ever written. */
    public static long length(Topics topics) {
        try (LogReader reader = new LogReader(topics)) {
            return reader.consumer.endOffsets(reader.partitions, PATIENCE).values().stream()
                    .mapToLong(Long::longValue)
                    .sum();
        }
    }

    /** Goes on from the end, as it is now. */
    public void skipToEnd() {
        consumer.endOffsets(partitions, PATIENCE).forEach(consumer::seek);
    }

    /** Goes on from each partition's given offset. */
    public void seek(IntToLongFunction from) {
        partitions.forEach(partition -> consumer.seek(partition, from.applyAsLong(partition.partition())));
    }

    /** Passes on all records up to the end, as it is now. */
    public void readToEnd(Consumer<LogEntry> sink) {
        scan(record -> entry(record).ifPresent(sink));
    }

    /** Passes on the verdicts from each partition's given offset to its end. */
    public void readVerdicts(IntToLongFunction from, Consumer<LogEntry> sink) {
        seek(from);
        scan(record -> {
            if (record.headers().lastHeader(LogWriter.VERDICT) != null) {
                entry(record)
                        .filter(entry -> entry.record().getBody() instanceof Verdict)
                        .ifPresent(sink);
            }
        });
    }

    /** The next records, or none if none comes in time. */
    public List<LogEntry> poll(Duration timeout) {
        List<LogEntry> entries = new ArrayList<>();
        consumer.poll(timeout).forEach(record -> entry(record).ifPresent(entries::add));
        return entries;
    }

    /** It has nothing to commit, and so does not wait for a fetch that is under way. */
    @Override
    public void close() {
        consumer.close(CloseOptions.timeout(Duration.ZERO));
    }

    int partitions() {
        return partitions.size();
    }

    boolean truncated() {
        return consumer.beginningOffsets(partitions, PATIENCE).values().stream().anyMatch(offset -> offset > 0);
    }

    /** The partition count that the log's writer saw. Call it before anything is read. */
    Optional<Integer> writtenWith() {
        Map<TopicPartition, Long> ends = consumer.endOffsets(partitions, PATIENCE);
        while (!reached(ends)) {
            for (ConsumerRecord<byte[], byte[]> record : consumer.poll(POLL)) {
                Header count = record.headers().lastHeader(LogWriter.PARTITIONS);
                if (count != null) {
                    return Optional.of(Integer.valueOf(new String(count.value(), UTF_8)));
                }
            }
        }
        return Optional.empty();
    }

    private void scan(Consumer<ConsumerRecord<byte[], byte[]>> sink) {
        Map<TopicPartition, Long> ends = consumer.endOffsets(partitions, PATIENCE);
        long silence = 0;
        while (!reached(ends)) {
            var records = consumer.poll(POLL);
            records.forEach(sink);
            silence = records.isEmpty() ? silence + POLL.toMillis() : 0;
            if (silence > PATIENCE.toMillis()) {
                throw new TimeoutException("the log stopped coming");
            }
        }
    }

    private boolean reached(Map<TopicPartition, Long> ends) {
        return ends.entrySet().stream().allMatch(end -> consumer.position(end.getKey()) >= end.getValue());
    }

    private Optional<LogEntry> entry(ConsumerRecord<byte[], byte[]> record) {
        return Optional.ofNullable(record.value())
                .flatMap(framing::logRecord)
                .map(decoded -> new LogEntry(record.partition(), record.offset(), decoded));
    }
}
