package dev.lockstep.benchmarks;

import dev.lockstep.embedded.PrivateFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Times Lockstep, dbt and the bare statements, checks that they leave the same rows, and prints a table for each part. */
@CommandLine.Command(name = "benchmarks/run", mixinStandardHelpOptions = true, showDefaultValues = true)
public final class Benchmark implements Callable<Integer> {
    enum Part {
        DEPLOY,
        SMALL,
        GROWTH,
        BIG
    }

    @Parameters(paramLabel = "PART", description = "Only these of deploy, small, growth and big")
    private List<Part> parts = List.of(Part.values());

    @Option(names = "--dbt", description = "A dbt executable with the ClickHouse adapter; without one, dbt is left out")
    private @Nullable Path dbt;

    @Option(names = "--seed")
    private long seed = 3;

    @Option(names = "--models", description = "In the part deploy. The largest project in growth has ten times as many")
    private int models = 1791;

    @Option(names = "--rows", description = "In the source of the part big")
    private long rows = 50_000_000;

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Benchmark())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .execute(arguments));
    }

    @Override
    public Integer call() throws Exception {
        for (Part part : parts) {
            Path scratch = Files.createTempDirectory("lockstep-benchmark");
            Tools tools = new Tools(scratch, Optional.ofNullable(dbt));
            List<Table> tables = switch (part) {
                case DEPLOY -> new Comparison(tools, Workload.layered(seed, models)).all();
                case SMALL -> List.of(new Comparison(tools, Workload.layered(seed, 10)).cold());
                case GROWTH -> new Growth(tools, seed, models).run();
                case BIG -> List.of(new BigTables(tools, rows).run());
            };
            tables.forEach(System.out::println);
            PrivateFiles.delete(scratch);
        }
        return 0;
    }
}
