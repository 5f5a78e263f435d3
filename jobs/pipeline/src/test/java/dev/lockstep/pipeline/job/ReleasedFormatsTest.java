package dev.lockstep.pipeline.job;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.core.audit.Finding;
import dev.lockstep.core.audit.Verifier;
import dev.lockstep.core.report.Report;
import dev.lockstep.core.wire.Codec;
import dev.lockstep.core.wire.Formats;
import dev.lockstep.core.wire.LogEntry;
import dev.lockstep.embedded.EmbeddedFlink;
import dev.lockstep.events.Requester;
import dev.lockstep.events.Verdict;
import dev.lockstep.pipeline.client.PipelineClient;
import dev.lockstep.pipeline.kafka.Broker;
import dev.lockstep.pipeline.kafka.Topics;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.SchemaCompatibility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What users have stored with a released format must open whole. {@link ReleaseRecorder} makes the fixtures. */
class ReleasedFormatsTest extends RunningJob {
    static final List<Codec<?>> STORED =
            List.of(Codec.REQUEST, Codec.CATALOG_CHANGE, Codec.LOG, Codec.NOTICE, Codec.DEAD_LETTER, Codec.STATE);

    static List<String> releases() {
        return Formats.RELEASES;
    }

    static Path fixtures(String release) {
        return Path.of("src", "test", "released", release);
    }

    @Test
    void schemasAreCompatibleBothWays() {
        for (Codec<?> codec : STORED) {
            List<Schema> released = Formats.released(codec.schema());
            assertThat(released).as(codec.schema().getName()).hasSameSizeAs(releases());
            for (Schema old : released) {
                assertThat(incompatibilities(codec.schema(), old))
                        .as("reading old %s", old.getName())
                        .isEmpty();
                assertThat(incompatibilities(old, codec.schema()))
                        .as("old readers of %s", old.getName())
                        .isEmpty();
            }
        }
    }

    @ParameterizedTest
    @MethodSource("releases")
    void aLogReplays(String release) throws IOException {
        List<Finding> findings = new ArrayList<>();
        Verifier verifier = new Verifier(target -> warehouse.planner(), findings::add);
        List<byte[]> log = values(release, "log");
        for (int offset = 0; offset < log.size(); offset++) {
            verifier.accept(new LogEntry(0, offset, Codec.LOG.decode(log.get(offset))));
        }

        assertThat(findings).noneMatch(Finding::fault);
        assertThat(verifier.states().get(ToyService.TARGET).desires().all())
                .extracting(desired -> desired.getModel() + " " + desired.getOutcome())
                .containsExactlyInAnyOrder("base HELD", "events SKIPPED");
    }

    /** The log is filled with blanks of the same length, so all that the job knows must come from the savepoint. */
    @ParameterizedTest
    @MethodSource("releases")
    void aSavepointRestores(String release) throws Exception {
        for (String topic : List.of("log", "model-config")) {
            Broker.send(
                    topics,
                    topics.prefix() + "." + topic,
                    new byte[values(release, topic).size()][0]);
        }
        String held = values(release, "model-config").stream()
                .map(Codec.REQUEST::decode)
                .reduce((first, second) -> second)
                .orElseThrow()
                .getId();

        try (EmbeddedFlink flink = start(
                        2,
                        Map.of(
                                "execution.state-recovery.path",
                                fixtures(release).resolve("savepoint").toUri().toString()));
                PipelineClient client = new PipelineClient(topics)) {
            Report approval = Broker.await(
                    topics,
                    client.approve(ToyService.TARGET, held, new Requester("", null, null))
                            .id());

            assertThat(approval.result().getCounts()).isEqualTo(Map.of("created", 2));
            assertThat(count(Verdict.class))
                    .as("the sources' offsets were restored")
                    .isEqualTo(1);
        }
    }

    @Override
    Topics newTopics() {
        return Broker.emptied(ReleaseRecorder.PREFIX);
    }

    private static List<SchemaCompatibility.Incompatibility> incompatibilities(Schema reader, Schema writer) {
        return SchemaCompatibility.checkReaderWriterCompatibility(reader, writer)
                .getResult()
                .getIncompatibilities();
    }

    private static List<byte[]> values(String release, String topic) throws IOException {
        return Files.readAllLines(fixtures(release).resolve(topic + ".base64")).stream()
                .map(Base64.getDecoder()::decode)
                .toList();
    }
}
