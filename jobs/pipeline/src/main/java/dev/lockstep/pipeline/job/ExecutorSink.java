package dev.lockstep.pipeline.job;

import dev.lockstep.core.execute.Backoff;
import dev.lockstep.core.execute.Executor;
import dev.lockstep.core.execute.Outputs;
import dev.lockstep.core.execute.Performer;
import dev.lockstep.core.warehouse.Targets;
import dev.lockstep.core.wire.Codec;
import dev.lockstep.dispatch.Dispatch;
import dev.lockstep.dispatch.Publish;
import dev.lockstep.events.LogRecord;
import dev.lockstep.events.Notice;
import dev.lockstep.pipeline.kafka.LogWriter;
import dev.lockstep.pipeline.kafka.Topics;
import dev.lockstep.pipeline.lineage.LineageFeed;
import dev.lockstep.pipeline.profiles.JobProfiles;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.flink.api.common.operators.MailboxExecutor;
import org.apache.flink.api.common.operators.ProcessingTimeService;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.api.java.tuple.Tuple2;

/**
 * Hands orders to an {@link Executor}, whose results return through the log. It has no state and never waits for a
 * statement: an order lost in a failover is given again by the next owner, from the log.
 */
final class ExecutorSink implements Sink<Tuple2<String, byte[]>> {
    private static final long serialVersionUID = 1;

    private final Topics topics;
    private final String profiles;

    ExecutorSink(Topics topics, String profiles) {
        this.topics = topics;
        this.profiles = profiles;
    }

    @Override
    public SinkWriter<Tuple2<String, byte[]>> createWriter(WriterInitContext context) {
        return new Writer(
                new LogWriter(topics), LineageFeed.of(topics.resolved()), new JobProfiles(Path.of(profiles)), context);
    }

    private static final class Writer implements SinkWriter<Tuple2<String, byte[]>>, Outputs {
        private static final long NOTICE_MILLIS = 500;

        private final LogWriter writer;
        private final Optional<LineageFeed> lineage;
        private final MailboxExecutor mailbox;
        private final ProcessingTimeService timers;
        private final List<Dispatch> notices = new ArrayList<>();
        private final Executor executor;
        private final Crowding crowding = new Crowding();
        private volatile boolean closed;

        Writer(LogWriter writer, Optional<LineageFeed> lineage, Targets targets, WriterInitContext context) {
            this.writer = writer;
            this.lineage = lineage;
            mailbox = context.getMailboxExecutor();
            timers = context.getProcessingTimeService();
            executor = new Executor(
                    targets, new Performer(this, InstantSource.system(), Backoff.DEFAULT, true), this::fail);
        }

        @Override
        @SuppressWarnings("FutureReturnValueIgnored") // A timer's failure fails the task.
        public void write(Tuple2<String, byte[]> order, Context context) {
            Dispatch dispatch = Codec.DISPATCH.decode(order.f1);
            if (!(dispatch.getOrder() instanceof Publish)) {
                executor.accept(dispatch);
                return;
            }
            // No step waits for a notice, and each partition that a request touches is one more write to the disk.
            notices.add(dispatch);
            if (!crowding.crowded(executor.running())) {
                sendNotices();
            } else if (notices.size() == 1) {
                timers.registerTimer(timers.getCurrentProcessingTime() + NOTICE_MILLIS, time -> sendNotices());
            }
        }

        @Override
        public void flush(boolean endOfInput) {}

        @Override
        public void close() {
            closed = true;
            writer.close();
            executor.close();
            lineage.ifPresent(LineageFeed::close);
        }

        @Override
        @SuppressWarnings("FutureReturnValueIgnored") // The callback hears of a failure.
        public void log(LogRecord record) {
            writer.log(record, crowding.crowded(executor.running()), (place, failure) -> {
                if (failure != null) {
                    fail(failure);
                }
            });
        }

        @Override
        @SuppressWarnings("FutureReturnValueIgnored") // The callback hears of a failure.
        public void publish(String schema, Notice notice, Runnable stored) {
            lineage.ifPresent(feed -> feed.send(notice));
            writer.notice(schema, notice, (place, failure) -> {
                if (failure != null) {
                    fail(failure);
                } else {
                    // The producer's own thread must not send: it would wait for itself.
                    inTask(stored);
                }
            });
        }

        private void sendNotices() {
            notices.forEach(executor::accept);
            notices.clear();
        }

        /** A record is lost, and its sequencer would wait for ever, so the job restarts under a new claim. */
        private void fail(Throwable cause) {
            inTask(() -> {
                throw new IllegalStateException("a record did not reach Kafka", cause);
            });
        }

        private void inTask(Runnable action) {
            if (!closed) {
                mailbox.execute(action::run, "executor callback");
            }
        }
    }
}
