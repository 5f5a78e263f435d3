package dev.lockstep.pipeline.job;

import dev.lockstep.core.model.BadInput;
import dev.lockstep.pipeline.kafka.LogReader;
import dev.lockstep.pipeline.kafka.Topics;
import dev.lockstep.pipeline.profiles.JobProfiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Properties;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializer;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** The Flink job, and the entry point of the job jar. Savepoints depend on the operators' uids. */
public final class LockstepJob {
    @Option(names = "--kafka", required = true, description = "Kafka's bootstrap servers")
    private String kafka = "";

    @Option(
            names = "--kafka-config",
            description = "A properties file with Kafka client settings, at this path on every Flink process")
    private @Nullable Path kafkaConfig;

    @Option(names = "--topic-prefix", description = "What the topics' names begin with")
    private String prefix = Topics.DEFAULT_PREFIX;

    @Option(
            names = "--profiles",
            required = true,
            description = "A dbt profiles.yml, at this path on every Flink process")
    private Path profiles = Path.of("");

    private LockstepJob() {}

    public static void main(String[] arguments) throws Exception {
        LockstepJob job = CommandLine.populateCommand(new LockstepJob(), arguments);
        if (!Files.isDirectory(job.profiles) && JobProfiles.all(job.profiles).isEmpty()) {
            throw new BadInput(job.profiles + " has no output that Lockstep can use");
        }
        Topics topics = Topics.of(job.kafka, job.kafkaConfig, job.prefix);
        topics.ensure();
        StreamExecutionEnvironment environment = StreamExecutionEnvironment.getExecutionEnvironment();
        assemble(environment, job.kafkaConfig == null ? topics : topics.referringTo(job.kafkaConfig), job.profiles);
        environment.execute("lockstep");
    }

    /** The topics must exist. {@code profiles} is a {@code profiles.yml} or a folder of target files. */
    public static void assemble(StreamExecutionEnvironment environment, Topics topics, Path profiles) {
        configure(environment);
        String profilesPath = profiles.toAbsolutePath().toString();
        source(environment, topics, "requests", topics.modelConfig(), topics.catalogChange())
                .setParallelism(1)
                .keyBy(raw -> "", Types.STRING)
                .process(new AdmitFunction(topics, profilesPath), Types.VOID)
                .setParallelism(1)
                .name("admit")
                .uid("admit");
        source(environment, topics, "log", topics.log())
                .filter(raw -> !raw.key().isEmpty())
                .name("known targets")
                .uid("known-targets")
                .keyBy(Raw::key, Types.STRING)
                .process(
                        new SequencerFunction(topics, profilesPath, LogReader.length(topics)),
                        Types.<Tuple2<String, byte[]>>TUPLE(Types.STRING, KeyedStore.bytes()))
                .name("sequencer")
                .uid("sequencer")
                .keyBy(order -> order.f0, Types.STRING)
                .sinkTo(new ExecutorSink(topics, profilesPath))
                .name("executor")
                .uid("executor");
    }

    private static void configure(StreamExecutionEnvironment environment) {
        Configuration settings = new Configuration();
        settings.set(PipelineOptions.GENERIC_TYPES, false);
        settings.set(PipelineOptions.AUTO_GENERATE_UIDS, false);
        settings.set(PipelineOptions.AUTO_WATERMARK_INTERVAL, Duration.ZERO);
        if (environment
                .getConfiguration()
                .getOptional(RestartStrategyOptions.RESTART_STRATEGY)
                .isEmpty()) {
            settings.set(RestartStrategyOptions.RESTART_STRATEGY, "exponential-delay");
        }
        environment.configure(settings);
        // Each step goes round the loop twice, so a buffer that waits to fill would cost more than most statements.
        environment.setBufferTimeout(0);
    }

    private static SingleOutputStreamOperator<Raw> source(
            StreamExecutionEnvironment environment, Topics topics, String name, String... names) {
        Properties settings = topics.consumerSettings();
        settings.setProperty("partition.discovery.interval.ms", "0");
        settings.setProperty("client.id.prefix", topics.prefix() + "-" + name);
        KafkaSource<Raw> source = KafkaSource.<Raw>builder()
                .setProperties(settings)
                .setTopics(names)
                .setStartingOffsets(OffsetsInitializer.earliest())
                .setDeserializer(new Raw.Reader())
                .build();
        return environment
                .fromSource(source, WatermarkStrategy.noWatermarks(), name)
                .uid(name + "-source");
    }
}
