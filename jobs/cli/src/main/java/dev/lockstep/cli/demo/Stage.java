package dev.lockstep.cli.demo;

import dev.lockstep.cli.show.Screen;
import dev.lockstep.cli.show.Style;
import dev.lockstep.cli.show.Text;
import dev.lockstep.cli.work.Deployer;
import dev.lockstep.cli.work.Interruption;
import dev.lockstep.cli.work.Previewer;
import dev.lockstep.cli.work.Requesters;
import dev.lockstep.cli.work.Scripts;
import dev.lockstep.cli.work.Workspace;
import dev.lockstep.core.model.Config;
import dev.lockstep.core.report.Report;
import dev.lockstep.core.warehouse.Session;
import dev.lockstep.core.warehouse.WarehouseException;
import dev.lockstep.dbt.Project;
import dev.lockstep.dbt.ReadOptions;
import dev.lockstep.events.Command;
import dev.lockstep.events.DeploymentOptions;
import dev.lockstep.events.DeploymentOutcome;
import dev.lockstep.events.ModelResult;
import dev.lockstep.events.Outcome;
import dev.lockstep.history.Words;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** What a demo's story is told with: a copy of an example project, the commands, and claims that are checked. */
public final class Stage {
    private final Workspace workspace;
    private final Screen screen;
    private final Path project;
    private final Session session;
    private final List<String> claims;
    private int chapter;

    /** A story claimed something that is not so. */
    public static final class FalseClaim extends RuntimeException {
        private static final long serialVersionUID = 1;

        FalseClaim(String message) {
            super(message);
        }
    }

    /** Copies {@code example} into the empty folder {@code project}, and adds to {@code claims} each that holds. */
    public Stage(Workspace workspace, Path example, Path project, List<String> claims)
            throws IOException, InterruptedException, WarehouseException {
        this.workspace = workspace;
        this.project = project;
        this.claims = claims;
        screen = workspace.screen();
        for (String part : List.of("dbt_project.yml", "profiles.yml", "setup.sql", "models")) {
            try (Stream<Path> tree = Files.walk(example.resolve(part))) {
                for (Path file : tree.filter(Files::isRegularFile).toList()) {
                    // A plain copy would keep the permissions of a read-only install.
                    Path copy = project.resolve(example.relativize(file));
                    Files.createDirectories(copy.getParent());
                    Files.write(copy, Files.readAllBytes(file));
                }
            }
        }
        session = workspace.connect(read().profile());
    }

    void chapter(String title) {
        stopIfAsked();
        screen.print(List.of(Text.of(""), Text.of(Style.BOLD, ++chapter + ". " + title)));
    }

    void say(String text) {
        screen.print(text);
    }

    void setUp() throws IOException, WarehouseException {
        typed("lockstep sql - < setup.sql");
        for (String statement : Scripts.statements(
                Files.readString(project.resolve("setup.sql")), read().profile().type())) {
            sql(statement);
        }
    }

    /** Gives the rows, one to a line, with a space between values. Safe for many threads. */
    String sql(String statement) throws WarehouseException {
        List<String> lines = new ArrayList<>();
        session.query(statement, header -> {}, row -> lines.add(String.join(" ", row)));
        return String.join("\n", lines);
    }

    /** Gives one column of the rows, one to a line. */
    String column(String statement, String name) throws WarehouseException {
        List<String> names = new ArrayList<>();
        List<String> lines = new ArrayList<>();
        session.query(statement, names::addAll, row -> lines.add(row.get(names.indexOf(name))));
        return String.join("\n", lines);
    }

    /** The embedded warehouse's. */
    Config settings() throws IOException {
        return workspace.stack().warehouse(read().profile()).settings();
    }

    void edit(String file, String before, String after) throws IOException {
        String text = Files.readString(project.resolve(file));
        if (!text.contains(before)) {
            throw new FalseClaim("the example's " + file + " no longer holds: " + before);
        }
        write(file, text.replace(before, after));
    }

    void write(String file, String text) throws IOException {
        typed("edit " + file);
        add(file, text);
    }

    /** Writes a file without showing it. */
    void add(String file, String text) throws IOException {
        Files.writeString(project.resolve(file), text);
    }

    Report plan() throws IOException, InterruptedException, WarehouseException {
        typed("lockstep plan");
        Project current = read();
        Report report = new Previewer(workspace)
                .plan(current, DeploymentOptions.newBuilder().build());
        new Previewer(workspace).show(current, report);
        return report;
    }

    Report deploy(Command command) throws IOException, InterruptedException, WarehouseException {
        typed("lockstep " + Words.of(command));
        DeploymentOptions options =
                DeploymentOptions.newBuilder().setCommand(command).build();
        Report report = new Deployer(workspace).deploy(read(), options, Requesters.of(workspace.environment()));
        stopIfAsked();
        if (report.result().getOutcome() != DeploymentOutcome.SUCCEEDED) {
            throw new FalseClaim("the deployment did not succeed");
        }
        return report;
    }

    /** The names of the models that were not left as they were, sorted. */
    static List<String> touched(Report report) {
        return report.models().stream()
                .filter(model -> model.getOutcome() != Outcome.UNCHANGED)
                .map(ModelResult::getModel)
                .sorted()
                .toList();
    }

    /** Prints the claim only if it is true. */
    void check(String claim, Object found, Object expected) {
        if (!found.equals(expected)) {
            throw new FalseClaim("\"" + claim + "\" is not so: expected " + expected + ", and found " + found);
        }
        claims.add(claim);
        screen.print(Text.of(Style.GREEN, "✓ ").add(claim));
    }

    private Project read() {
        return workspace.read(project, new ReadOptions(project, null, null, List.of(), List.of(), Map.of()));
    }

    private void typed(String command) {
        screen.print(Text.of(Style.FAINT, "$ " + command));
    }

    private void stopIfAsked() {
        if (workspace.interruption().requested()) {
            throw new Interruption.Noticed();
        }
    }
}
