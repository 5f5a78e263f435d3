package dev.lockstep.benchmarks;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lockstep.benchmarks.Contender.Timing;
import dev.lockstep.embedded.PrivateFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** Times Lockstep, dbt and the bare statements on one project, checks that they leave the same rows, and prints a table. */
@CommandLine.Command(name = "benchmarks/run", mixinStandardHelpOptions = true, showDefaultValues = true)
public final class Benchmark implements Callable<Integer> {
    private static final String FIRST = "First deploy";
    private static final String NOTHING = "Nothing changed";
    private static final String ONE_VIEW = "One view changed";
    private static final String DATA = "Data run";
    private static final String COLD = "First deploy, no pipeline up";

    private final Path lockstep = Path.of(System.getProperty("lockstep.root", "."), "bin", "lockstep");
    private final Map<String, Timing> ours = new LinkedHashMap<>();
    private final Map<String, Timing> theirs = new HashMap<>();
    private final Map<String, List<String>> ownStatements = new HashMap<>();

    @Option(names = "--dbt", description = "A dbt executable with the ClickHouse adapter; without one, dbt is left out")
    private @Nullable Path dbt;

    @Option(names = "--seed")
    private long seed = 2;

    @Option(names = "--models")
    private int models = 1791;

    @Option(names = "--schemas")
    private int schemas = 12;

    @Option(names = "--layers")
    private int layers = 6;

    @Option(names = "--rows", description = "In each source")
    private long rows = 1000;

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Benchmark()).execute(arguments));
    }

    @Override
    public Integer call() throws Exception {
        Workload workload = new Workload(seed, models, schemas, layers, rows);
        Path scratch = Files.createTempDirectory("lockstep-benchmark");
        List<String> expected =
                bare(scratch.resolve("floor"), workload, "The fewest statements, sent bare", Workload::bare);
        compare("Lockstep", expected, timeLockstep(scratch.resolve("lockstep"), workload));
        bare(
                scratch.resolve("own"),
                workload,
                "Lockstep's first-deploy writes, sent bare",
                model -> ownStatements.getOrDefault(model.name(), List.of()));
        try (Contender cold = new Contender(lockstep, scratch.resolve("cold"), workload)) {
            ours.put(COLD, cold.time("apply"));
        }
        if (dbt != null) {
            compare("dbt", expected, timeDbt(dbt, scratch.resolve("dbt"), workload));
        }
        print();
        PrivateFiles.delete(scratch);
        return 0;
    }

    private List<String> timeLockstep(Path folder, Workload workload) throws Exception {
        try (Contender tool = new Contender(lockstep, folder, workload)) {
            Timing up = tool.time("up");
            try {
                ours.put(FIRST, tool.time("apply", "--json"));
                for (JsonNode model :
                        new ObjectMapper().readTree(tool.output().toFile()).path("models")) {
                    ownStatements.put(
                            model.path("name").asText(),
                            model.path("statements").findValuesAsText("sql"));
                }
                ours.put(NOTHING, tool.time("apply"));
                workload.editOneView(tool.project);
                ours.put(ONE_VIEW, tool.time("apply"));
                ours.put(DATA, tool.time("run"));
                ours.put("`up`", up);
                for (String command :
                        List.of("plan", "drift", "status", "history", "replay", "replay --verify", "--help")) {
                    ours.put("`" + command + "`", tool.time(command.split(" ", -1)));
                }
            } finally {
                tool.time("down");
            }
            return tool.server.rows(workload);
        }
    }

    private List<String> timeDbt(Path executable, Path folder, Workload workload) throws Exception {
        try (Contender tool = new Contender(executable, folder, workload)) {
            Timing first = tool.time("run");
            theirs.put(FIRST, first);
            theirs.put(COLD, first);
            Path state = Files.createDirectory(folder.resolve("state"));
            Files.copy(tool.project.resolve("target/manifest.json"), state.resolve("manifest.json"));
            String[] modified = {"run", "--select", "state:modified+", "--state", state.toString()};
            theirs.put(NOTHING, tool.time(modified));
            workload.editOneView(tool.project);
            theirs.put(ONE_VIEW, tool.time(modified));
            theirs.put(DATA, tool.time("run"));
            return tool.server.rows(workload);
        }
    }

    private List<String> bare(
            Path folder, Workload workload, String label, Function<Workload.Model, List<String>> statements)
            throws Exception {
        try (Server server = Server.start(folder, workload)) {
            long before = server.statements();
            long start = System.nanoTime();
            for (String database : workload.models().stream()
                    .map(Workload.Model::database)
                    .distinct()
                    .toList()) {
                server.send("CREATE DATABASE " + database);
            }
            for (List<Workload.Model> layer : workload.layers()) {
                server.sendAll(layer, statements);
            }
            ours.put(label, new Timing((System.nanoTime() - start) / 1e9, server.statements() - before));
            return server.rows(workload);
        }
    }

    private static void compare(String tool, List<String> expected, List<String> found) {
        for (int index = 0; index < expected.size(); index++) {
            if (!expected.get(index).equals(found.get(index))) {
                throw new IllegalStateException(
                        tool + " left other rows in model m" + index + " than the bare statements did");
            }
        }
    }

    private void print() {
        System.out.printf(
                "%d models in %d schemas and %d layers, sources of %d rows, seed %d%n%n",
                models, schemas, layers, rows, seed);
        System.out.println("| Work | Seconds | Statements | dbt's seconds | dbt's statements | Times faster |");
        System.out.println("|---|---|---|---|---|---|");
        ours.forEach((work, timing) -> {
            Timing other = theirs.get(work);
            System.out.printf(
                    Locale.ROOT,
                    "| %s | %.1f | %d | %s |%n",
                    work,
                    timing.seconds(),
                    timing.statements(),
                    other == null
                            ? "| |"
                            : String.format(
                                    Locale.ROOT,
                                    "%.1f | %d | %.1f",
                                    other.seconds(),
                                    other.statements(),
                                    other.seconds() / timing.seconds()));
        });
    }
}
