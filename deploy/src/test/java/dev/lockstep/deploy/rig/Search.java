package dev.lockstep.deploy.rig;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.lockstep.pipeline.kafka.Topics;
import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;

/** Looks for ASCII text in files and topics. */
public final class Search {
    private Search() {}

    /** The files that hold any of the texts, by their paths below the folder. A running Flink deletes some meanwhile. */
    public static Set<String> files(Path folder, List<String> texts) throws IOException {
        Set<String> found = new TreeSet<>();
        Files.walkFileTree(folder, new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) throws IOException {
                try {
                    if (attributes.isRegularFile() && holds(Files.readAllBytes(file), texts)) {
                        found.add(folder.relativize(file).toString());
                    }
                    return FileVisitResult.CONTINUE;
                } catch (IOException e) {
                    return visitFileFailed(file, e);
                }
            }

            @Override
            public FileVisitResult visitFileFailed(Path file, IOException failure) throws IOException {
                return failure instanceof NoSuchFileException
                        ? FileVisitResult.CONTINUE
                        : super.visitFileFailed(file, failure);
            }
        });
        return found;
    }

    /** The topics that hold any of the texts. Their files are compressed, so they are read through the broker. */
    public static Set<String> topics(Topics topics, List<String> texts) {
        Set<String> found = new TreeSet<>();
        List<String> names = List.of(
                topics.modelConfig(), topics.catalogChange(), topics.log(), topics.changesets(), topics.deadLetter());
        for (ConsumerRecord<byte[], byte[]> record : records(topics, names)) {
            if (holds(record.key(), texts) || holds(record.value(), texts)) {
                found.add(record.topic());
            }
        }
        return found;
    }

    public static List<ConsumerRecord<byte[], byte[]>> records(Topics topics, List<String> names) {
        List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
        try (KafkaConsumer<byte[], byte[]> consumer = topics.consumer()) {
            List<TopicPartition> partitions = names.stream()
                    .flatMap(name -> consumer.partitionsFor(name).stream())
                    .map(partition -> new TopicPartition(partition.topic(), partition.partition()))
                    .toList();
            consumer.assign(partitions);
            Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
            while (partitions.stream().anyMatch(partition -> consumer.position(partition) < ends.get(partition))) {
                consumer.poll(Duration.ofMillis(100)).forEach(records::add);
            }
        }
        return records;
    }

    private static boolean holds(byte[] bytes, List<String> texts) {
        return bytes != null && texts.stream().anyMatch(new String(bytes, ISO_8859_1)::contains);
    }
}
