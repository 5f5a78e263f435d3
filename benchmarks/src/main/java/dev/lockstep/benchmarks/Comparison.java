package dev.lockstep.benchmarks;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** One project's deployments by Lockstep, by dbt and as bare statements. */
final class Comparison {
    private static final String FIRST = "First deploy";
    private static final String NOTHING = "Nothing changed";
    private static final String ONE_VIEW = "One view changed";
    private static final String DATA = "Data run";
    private static final String COLD = "First deploy, no pipeline up";
    private static final String MANIFEST = "First deploy, with `dbt compile`";

    private final Tools tools;
    private final Workload workload;
    private final Map<String, Timing> ours = new LinkedHashMap<>();
    private final Map<String, Timing> theirs = new HashMap<>();
    private final Map<String, List<String>> ownStatements = new HashMap<>();
    private List<String> expected = List.of();

    Comparison(Tools tools, Workload workload) {
        this.tools = tools;
        this.workload = workload;
    }

    List<Table> all() throws Exception {
        Table bare = new Table("Sent bare, on 8 threads", "Statements", "Seconds", "Count", "First deploy, times that");
        Timing floor = bare(Workload::bare);
        Table others = new Table("The same project, pipeline up", "Measure", "Value");
        timeLockstep(others);
        Timing own = bare(model -> ownStatements.getOrDefault(model.name(), List.of()));
        double first = requireNonNull(ours.get(FIRST)).seconds();
        bare.row("The fewest that build it", floor.seconds(), floor.statements(), first / floor.seconds());
        bare.row("Lockstep's own writes", own.seconds(), own.statements(), first / own.seconds());
        timeCold();
        if (tools.dbt().isPresent()) {
            timeManifest(tools.dbt().get());
            timeDbt(tools.dbt().get(), true);
        }
        return List.of(table(), bare, others);
    }

    Table cold() throws Exception {
        bare(Workload::bare);
        timeCold();
        if (tools.dbt().isPresent()) {
            timeDbt(tools.dbt().get(), false);
        }
        return table();
    }

    private void timeLockstep(Table others) throws Exception {
        try (Contender tool = tools.lockstep(workload)) {
            others.row("`up`, s", tool.up().seconds());
            ours.put(FIRST, tool.time("apply", "--json"));
            for (JsonNode model :
                    new ObjectMapper().readTree(tool.output().toFile()).path("models")) {
                ownStatements.put(
                        model.path("name").asText(), model.path("statements").findValuesAsText("sql"));
            }
            ours.put(NOTHING, tool.median(() -> {}, "apply"));
            ours.put(ONE_VIEW, tool.median(() -> workload.editOneView(tool.project), "apply"));
            ours.put(DATA, tool.time("run"));
            check(tool.server);
            timeCommands(tool, others);
            new Responsiveness(tool).report(others);
        }
    }

    static void timeCommands(Contender tool, Table table) throws Exception {
        for (String command : List.of("plan", "drift", "status", "history", "replay", "replay --verify", "--help")) {
            table.row("`" + command + "`, s", tool.time(command.split(" ", -1)).seconds());
        }
    }

    private void timeCold() throws Exception {
        try (Contender tool = tools.lockstep(workload)) {
            ours.put(COLD, tool.time("apply"));
            check(tool.server);
        }
    }

    private void timeManifest(Path dbt) throws Exception {
        try (Contender tool = tools.lockstep(workload)) {
            tool.up();
            ours.put(MANIFEST, tool.time(dbt, "compile").plus(tool.time("apply", "target/manifest.json")));
            check(tool.server);
        }
    }

    private void timeDbt(Path executable, boolean again) throws Exception {
        try (Contender tool = tools.contender(executable, workload)) {
            Timing first = tool.time("run");
            List.of(FIRST, COLD, MANIFEST).forEach(work -> theirs.put(work, first));
            if (again) {
                Path state = Files.createDirectory(tool.project.resolveSibling("state"));
                Files.copy(tool.project.resolve("target/manifest.json"), state.resolve("manifest.json"));
                String[] modified = {"run", "--select", "state:modified+", "--state", state.toString()};
                theirs.put(NOTHING, tool.median(() -> {}, modified));
                theirs.put(ONE_VIEW, tool.median(() -> workload.editOneView(tool.project), modified));
                theirs.put(DATA, tool.time("run"));
            }
            check(tool.server);
        }
    }

    private Timing bare(Function<Workload.Model, List<String>> statements) throws Exception {
        try (Server server = tools.server(workload)) {
            Timing timing = workload.timeBare(server, statements);
            expected = expected.isEmpty() ? server.rows(workload) : expected;
            check(server);
            return timing;
        }
    }

    private void check(Server server) throws Exception {
        server.requireRows(workload, expected);
    }

    private Table table() {
        Table table = new Table(
                workload.toString(),
                "Work",
                "Seconds",
                "Statements",
                "dbt's seconds",
                "dbt's statements",
                "Times faster");
        ours.forEach((work, own) -> {
            Optional<Timing> other = Optional.ofNullable(theirs.get(work));
            table.row(
                    work,
                    own.seconds(),
                    own.statements(),
                    other.map(Timing::seconds).orElse(null),
                    other.map(Timing::statements).orElse(null),
                    other.map(timing -> timing.seconds() / own.seconds()).orElse(null));
        });
        return table;
    }
}
