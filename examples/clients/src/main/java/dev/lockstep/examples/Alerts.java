package dev.lockstep.examples;

import dev.lockstep.events.Drift;
import dev.lockstep.events.ModelResult;
import dev.lockstep.events.Notice;
import dev.lockstep.events.Outcome;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.ByteBufferDeserializer;

/** Prints a line for each model that fails, is held or drifts. Argument: BOOTSTRAP. */
public final class Alerts implements AutoCloseable {
    private final KafkaConsumer<ByteBuffer, ByteBuffer> consumer;
    private final Set<String> alerted = new HashSet<>();

    Alerts(String bootstrap) {
        consumer = new KafkaConsumer<>(
                Map.of("bootstrap.servers", bootstrap, "group.id", "lockstep-alerts", "auto.offset.reset", "earliest"),
                new ByteBufferDeserializer(),
                new ByteBufferDeserializer());
        consumer.subscribe(List.of("lockstep.changesets"));
    }

    public static void main(String[] arguments) throws IOException {
        try (Alerts alerts = new Alerts(arguments[0])) {
            while (true) {
                alerts.poll().forEach(System.out::println);
            }
        }
    }

    List<String> poll() throws IOException {
        List<String> lines = new ArrayList<>();
        for (ConsumerRecord<ByteBuffer, ByteBuffer> record : consumer.poll(Duration.ofSeconds(1))) {
            Notice notice = Notice.fromByteBuffer(record.value());
            // A notice can come twice after a failover, under the same id.
            alert(notice.getBody()).filter(line -> alerted.add(notice.getId())).ifPresent(lines::add);
        }
        return lines;
    }

    @Override
    public void close() {
        consumer.close();
    }

    private static Optional<String> alert(Object body) {
        if (body instanceof ModelResult result
                && Set.of(Outcome.FAILED, Outcome.HELD).contains(result.getOutcome())) {
            return Optional.of(result.getOutcome() + " " + result.getModel() + ": " + result.getReason());
        }
        if (body instanceof Drift drift && drift.getDrifted()) {
            return Optional.of("DRIFT " + drift.getModel() + ": " + drift.getReason());
        }
        return Optional.empty();
    }
}
