package dev.lockstep.history;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.bookmark.Bookmark;
import dev.lockstep.core.simulation.ToyWarehouse;
import dev.lockstep.core.testing.Deployments;
import dev.lockstep.core.testing.LocalPipeline;
import dev.lockstep.core.testing.Models;
import dev.lockstep.core.wire.Codec;
import dev.lockstep.core.wire.LogEntry;
import dev.lockstep.events.LogRecord;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class PresentTest {
    private static final Codec<Bookmark> CODEC = new Codec<>(Bookmark::getClassSchema);

    @Test
    void goingOnFromABookmarkAtAnyRecordEqualsReadingItAll() {
        List<LogRecord> log = story();
        String target = log.get(0).getTarget();
        Present whole = read(new Present(), log);
        for (int cut = 1; cut <= log.size(); cut++) {
            Present resumed = read(saved(log.subList(0, cut)), log);

            assertThat(resumed.isSound()).isTrue();
            assertThat(resumed.records()).isEqualTo(log.size() - cut);
            assertThat(resumed.last(target)).isPresent().isEqualTo(whole.last(target));
            assertThat(resumed.fold().of(target).entries())
                    .containsExactlyInAnyOrderElementsOf(whole.fold().of(target).entries());
        }
    }

    @Test
    void aBookmarkFitsNeitherAnotherLogNorOneThatLostItsEnd() {
        List<LogRecord> log = story();

        assertThat(read(saved(log.subList(0, 20)), story()).isSound()).isFalse();
        assertThat(read(saved(log), log.subList(0, log.size() - 1)).isSound()).isFalse();
    }

    private static Present saved(List<LogRecord> log) {
        return new Present(CODEC.decode(CODEC.encode(read(new Present(), log).bookmark())));
    }

    private static Present read(Present present, List<LogRecord> log) {
        for (int offset = (int) present.start(0); offset < log.size(); offset++) {
            present.accept(new LogEntry(0, offset, Codec.LOG.decode(Codec.LOG.encode(log.get(offset)))));
        }
        return present;
    }

    /** It ends with a held change. */
    private static List<LogRecord> story() {
        try (LocalPipeline pipeline = new LocalPipeline(ToyWarehouse.PROFILE, new ToyWarehouse(new Random(1)))) {
            for (String version : List.of("1", "2")) {
                pipeline.deploy(Deployments.apply(List.of(
                        Models.table("s.plain", version).build(),
                        Models.table("s.kept", version).config("precious", true).build())));
            }
            return pipeline.log();
        }
    }
}
