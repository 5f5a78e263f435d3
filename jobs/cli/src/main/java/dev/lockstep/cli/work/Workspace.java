package dev.lockstep.cli.work;

import dev.lockstep.cli.show.Screen;
import dev.lockstep.cli.show.Spinner;
import dev.lockstep.cli.show.Style;
import dev.lockstep.cli.show.Text;
import dev.lockstep.cli.stack.Home;
import dev.lockstep.cli.stack.Stack;
import dev.lockstep.core.warehouse.Profile;
import dev.lockstep.core.warehouse.Session;
import dev.lockstep.core.warehouse.Warehouse;
import dev.lockstep.core.warehouse.WarehouseException;
import dev.lockstep.core.wire.LogEntry;
import dev.lockstep.dbt.Project;
import dev.lockstep.dbt.Projects;
import dev.lockstep.dbt.ReadOptions;
import dev.lockstep.embedded.Engines;
import dev.lockstep.history.Present;
import dev.lockstep.pipeline.client.PipelineClient;
import dev.lockstep.pipeline.kafka.Topics;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What one command works with. Nothing is started, and no home is made, until it is needed. */
public final class Workspace implements AutoCloseable {
    private final Surroundings surroundings;
    private final Home home;
    private final Optional<Topics> deployed;
    private final Duration patience;
    private final boolean verbose;
    private final List<Session> sessions = new ArrayList<>();
    private @Nullable Stack stack;

    /** {@code patience} is how long the job may take to pick up a request. */
    public Workspace(
            Surroundings surroundings, Home home, Optional<Topics> deployed, Duration patience, boolean verbose) {
        this.surroundings = surroundings;
        this.home = home;
        this.deployed = deployed;
        this.patience = patience;
        this.verbose = verbose;
    }

    /** Another one, on its own home, that prints no JSON documents. */
    public Workspace aside(Home other) {
        Surroundings quiet = new Surroundings(environment(), in(), screen().forPeople(), interruption());
        return new Workspace(quiet, other, Optional.empty(), patience, verbose);
    }

    public Screen screen() {
        return surroundings.screen();
    }

    public Map<String, String> environment() {
        return surroundings.environment();
    }

    public InputStream in() {
        return surroundings.in();
    }

    public Interruption interruption() {
        return surroundings.interruption();
    }

    public Home home() {
        return home;
    }

    public boolean verbose() {
        return verbose;
    }

    Duration patience() {
        return patience;
    }

    public Stack stack() throws IOException {
        if (stack == null) {
            stack = Stack.open(home);
        }
        return stack;
    }

    public Project read(Path project, ReadOptions options) {
        return withNotes(whileShowing("Reading the project", () -> Projects.read(project, options, this::reachForDbt)));
    }

    public Project compile(Path project, ReadOptions options, Path output) {
        return withNotes(whileShowing(
                "Compiling with dbt", () -> Projects.compile(project, options, this::reachForDbt, output)));
    }

    /** Makes no connection yet, but starts an embedded warehouse. */
    public Session session(Profile profile) throws IOException {
        Session session = Warehouse.of(profile.type()).open(reach(profile));
        sessions.add(session);
        return session;
    }

    /** Throws unless the warehouse answers and takes the credentials. */
    public Session connect(Profile profile) throws IOException, WarehouseException {
        Session session = session(profile);
        try (Spinner waiting = Spinner.of(screen(), "Connecting to " + profile.target())) {
            session.query("SELECT 1", header -> {}, row -> {});
        }
        return session;
    }

    boolean isEmbedded() {
        return deployed.isEmpty();
    }

    /** Starts the embedded pipeline, unless a deployed one is named. */
    public Topics pipeline() throws IOException {
        if (deployed.isPresent()) {
            return deployed.get();
        }
        try (Spinner waiting = Spinner.of(screen(), "Starting Kafka and Flink")) {
            return stack().pipeline();
        }
    }

    /** Starts the embedded Kafka, unless a deployed one is named, and no job. */
    public Topics kafka() throws IOException {
        if (deployed.isPresent()) {
            return deployed.get();
        }
        try (Spinner waiting = Spinner.of(screen(), "Starting Kafka")) {
            return stack().kafka();
        }
    }

    public boolean hasLog() {
        return deployed.isPresent() || home.hasHistory();
    }

    /** Where the log stands now. */
    public Present present() throws IOException {
        if (!hasLog()) {
            return new Present();
        }
        try (PipelineClient client = new PipelineClient(kafka())) {
            return new Bookmarks(home).read(client);
        }
    }

    /** Reads the whole log, if there is one. */
    public void readLog(Consumer<LogEntry> sink) throws IOException {
        if (hasLog()) {
            try (PipelineClient client = new PipelineClient(kafka())) {
                client.readToEnd(sink);
            }
        }
    }

    /** Whether the embedded job is running. Starts nothing. */
    public boolean isUp() throws IOException {
        if (stack == null) {
            stack = Stack.find(home).orElse(null);
        }
        return stack != null && stack.runsPipeline();
    }

    /** Throws if the embedded stack has gone from under this command. */
    public void checkAlive() throws IOException {
        if (stack != null) {
            stack.runsPipeline();
        }
    }

    @Override
    public void close() throws IOException {
        sessions.forEach(Session::close);
        if (stack != null) {
            try (Spinner waiting = Spinner.of(screen(), "Stopping")) {
                stack.close();
            }
        }
    }

    /** The profile with the address of an embedded warehouse, which this starts. */
    Profile reach(Profile profile) throws IOException {
        if (!profile.embedded()) {
            return profile;
        }
        if (!home.isUp()) {
            // Here the user sees a download's progress. The stack would fetch in silence.
            Engines.fetch(profile.type());
        }
        try (Spinner waiting = Spinner.of(screen(), "Starting " + profile.target())) {
            return stack().warehouse(profile);
        }
    }

    private Profile reachForDbt(Profile profile) {
        try {
            return reach(profile);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Project whileShowing(String headline, Supplier<Project> reading) {
        try (Spinner waiting = Spinner.of(screen(), headline)) {
            return interruption().interrupting(reading);
        }
    }

    private Project withNotes(Project project) {
        project.notes()
                .forEach(note -> screen().remark(Text.of(Style.YELLOW, "note: ").add(note)));
        return project;
    }
}
