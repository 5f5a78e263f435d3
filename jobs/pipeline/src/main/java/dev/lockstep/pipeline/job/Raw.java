package dev.lockstep.pipeline.job;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.connector.kafka.source.reader.deserializer.KafkaRecordDeserializationSchema;
import org.apache.flink.util.Collector;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** A Kafka record, undecoded, so that no bytes can make a source fail. */
@SuppressWarnings("ArrayRecordComponent") // Flink has a serializer of its own for byte arrays.
public record Raw(String topic, String key, int partition, long offset, byte[] value) {
    static final class Reader implements KafkaRecordDeserializationSchema<Raw> {
        private static final long serialVersionUID = 1;

        @Override
        public void deserialize(ConsumerRecord<byte[], byte[]> record, Collector<Raw> out) {
            out.collect(new Raw(
                    record.topic(),
                    record.key() == null ? "" : new String(record.key(), UTF_8),
                    record.partition(),
                    record.offset(),
                    record.value() == null ? new byte[0] : record.value()));
        }

        @Override
        public TypeInformation<Raw> getProducedType() {
            return TypeInformation.of(Raw.class);
        }
    }
}
