package dev.lockstep.core.simulation;

import dev.lockstep.core.model.Config;
import dev.lockstep.core.model.Marks;
import dev.lockstep.core.model.Names;
import dev.lockstep.core.sql.RowTest;
import dev.lockstep.core.warehouse.Planner;
import dev.lockstep.core.warehouse.Profile;
import dev.lockstep.core.warehouse.Session;
import dev.lockstep.core.warehouse.Warehouse;
import dev.lockstep.core.warehouse.WarehouseException;
import dev.lockstep.core.warehouse.WarehouseException.Kind;
import dev.lockstep.events.Answer;
import dev.lockstep.events.Mark;
import dev.lockstep.events.ObservedRelation;
import dev.lockstep.events.Probe;
import dev.lockstep.events.RelationName;
import dev.lockstep.events.SchemaName;
import dev.lockstep.events.Step;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A warehouse in memory with the traps of real ones: a swap sent twice undoes itself, an append sent twice doubles its
 * rows, and a statement goes on after its client has gone. Any SQL that is not the planner's counts as a hook.
 */
public final class ToyWarehouse implements Warehouse, Session {
    static final String STAGE = "__stage_";
    public static final Profile PROFILE =
            new Profile(Config.parse("the profile", Map.of("type", "\"toy\"", "threads", "3")), Map.of());

    final Map<RelationName, Contents> relations = new TreeMap<>(Names.ORDER);
    final List<String> batches = new ArrayList<>();
    final List<String> broken = new ArrayList<>();
    private final List<String> hooks = new ArrayList<>();
    private final Set<SchemaName> schemas = new HashSet<>();
    private final Map<String, Step> detached = new LinkedHashMap<>();
    private final Set<String> happened = new HashSet<>();
    private final Set<String> settled = new HashSet<>();
    private final Map<RelationName, Integer> highest = new HashMap<>();
    private final Set<RelationName> halfFilled = new HashSet<>();
    private final Set<RelationName> published = new HashSet<>();
    private final Random random;
    private volatile Consumer<Step> beforeStep = step -> {};
    private int inspections;

    /** The chance that a call meets a fault. */
    double faults;

    public ToyWarehouse(Random random) {
        this.random = random;
    }

    record Contents(Mark mark, boolean tampered) {}

    /** Runs on the executor's thread before each statement, and may block it. */
    public void beforeStep(Consumer<Step> action) {
        beforeStep = action;
    }

    public synchronized List<String> hooks() {
        return List.copyOf(hooks);
    }

    public synchronized List<String> names() {
        return relations.keySet().stream().map(Names::of).toList();
    }

    public synchronized int inspections() {
        return inspections;
    }

    public synchronized int appended() {
        return batches.size();
    }

    public synchronized void replaceByHand(RelationName name) {
        relations.put(name, new Contents(null, false));
    }

    public synchronized void tamper(RelationName name) {
        relations.computeIfPresent(name, (key, contents) -> new Contents(contents.mark(), true));
    }

    @Override
    public String type() {
        return "toy";
    }

    @Override
    public String address(Profile profile) {
        return "memory";
    }

    @Override
    public Planner planner() {
        return new ToyPlanner();
    }

    @Override
    public Session open(Profile profile) {
        return this;
    }

    @Override
    public void close() {}

    @Override
    public synchronized Inspection inspect(Scope scope) throws WarehouseException {
        maybeUnreachable();
        inspections++;
        Predicate<RelationName> within =
                name -> scope.relations().contains(name) || scope.schemas().contains(Names.schemaOf(name));
        List<ObservedRelation> found = new ArrayList<>();
        relations.forEach((name, contents) -> {
            List<RelationName> links =
                    name.getName().contains(STAGE) ? List.of(contents.mark().getModel()) : List.of();
            if (within.test(name) || links.stream().anyMatch(within)) {
                found.add(new ObservedRelation(
                        name,
                        "table",
                        contents.mark(),
                        List.of(),
                        contents.tampered() ? Map.of("tampered", "") : Map.of(),
                        links));
            }
        });
        return new Inspection(found, Set.copyOf(schemas));
    }

    @Override
    public synchronized Answer answer(Probe probe) throws WarehouseException {
        maybeUnreachable();
        return new Answer(List.of(List.of("id")), probe.getSql().equals("0") ? "no such column" : null);
    }

    @Override
    public void query(String sql, Consumer<List<String>> header, Consumer<List<String>> rows) {
        rows.accept(List.of("0"));
    }

    @Override
    public void execute(Step step, String id, Progress progress) throws WarehouseException {
        beforeStep.accept(step);
        synchronized (this) {
            if (chance()) {
                detach(id, step);
                throw new WarehouseException(Kind.IN_DOUBT, "the connection broke");
            }
            maybeUnreachable();
            if (chance()) {
                throw new WarehouseException(Kind.TRANSIENT, "busy");
            }
            run(id, step);
            if (chance()) {
                throw new WarehouseException(Kind.IN_DOUBT, "the reply was lost");
            }
        }
    }

    @Override
    public synchronized Fate settle(Step step, String id, String handle) throws WarehouseException {
        maybeUnreachable();
        if (detached.containsKey(id) && random.nextBoolean()) {
            finish(id);
        }
        if (detached.remove(id) != null) {
            cutShort(step);
        }
        settled.add(id);
        if (!step.getAction().equals("append")) {
            return Fate.UNKNOWN;
        }
        return happened.contains(id) ? Fate.HAPPENED : Fate.DID_NOT_HAPPEN;
    }

    /** Someone else's relation takes this version, and nobody is told. */
    void stamp(RelationName name, int version) {
        Mark mark = new Mark(name, name, "other", Integer.toString(version), "", "", true, Map.of());
        relations.put(name, new Contents(mark, false));
    }

    /** Starts a statement whose client will never hear of its end. */
    void detach(String id, Step step) {
        detached.put(id, step);
    }

    /** Lets one statement whose client has gone run to its end. False when there is none. */
    boolean finishOne() {
        Optional<String> id = detached.keySet().stream().findFirst();
        id.ifPresent(this::finish);
        return id.isPresent();
    }

    private void finish(String id) {
        try {
            run(id, detached.remove(id));
        } catch (WarehouseException e) {
            // Nobody is left to hear of it.
        }
    }

    private void run(String id, Step step) throws WarehouseException {
        RelationName model = step.getRelation();
        RelationName subject = Names.beside(model, step.getArguments().getOrDefault("subject", ""));
        if (step.getAction().equals(step.getArguments().get("fails"))
                || step.getSql().startsWith("fail")) {
            cutShort(step);
            throw new WarehouseException(Kind.REJECTED, step.getSql() + " is refused");
        }
        if (!step.getAction().equals("schema") && !schemas.contains(Names.schemaOf(model))) {
            throw new WarehouseException(Kind.REJECTED, "no schema " + model.getSchemaName());
        }
        switch (step.getAction()) {
            case "schema" -> schemas.add(Names.schemaOf(model));
            case "stage" -> halfFilled.remove(stage(step));
            case "drop" -> relations.remove(subject);
            case "swap" -> swap(step, subject);
            case "append" -> {
                if (settled.contains(id)) {
                    throw new WarehouseException(Kind.REJECTED, "cancelled");
                }
                batches.add(step.getArguments().get("batch"));
            }
            case RowTest.TEST -> {
                Optional<RowTest.Finding> finding =
                        RowTest.judge(step.getArguments(), step.getSql().contains("offending") ? 2 : 0);
                if (finding.filter(RowTest.Finding::error).isPresent()) {
                    throw new WarehouseException(Kind.REJECTED, finding.get().message());
                }
            }
            default -> hooks.add(step.getSql());
        }
        happened.add(id);
        // A statement removes no relation but these.
        if (Stream.of(model, subject).anyMatch(name -> published.contains(name) && !relations.containsKey(name))) {
            broken.add("no missing relation: after " + step.getSql());
        }
    }

    /** A build that fails or is stopped leaves some of its rows. */
    private void cutShort(Step step) {
        if (step.getAction().equals("stage") && schemas.contains(Names.schemaOf(step.getRelation()))) {
            halfFilled.add(stage(step));
        }
    }

    private RelationName stage(Step step) {
        RelationName stage =
                Names.beside(step.getRelation(), step.getArguments().get("subject"));
        relations.put(
                stage, new Contents(Marks.parse(step.getArguments().get("mark")).orElseThrow(), false));
        return stage;
    }

    private void swap(Step step, RelationName stage) throws WarehouseException {
        RelationName model = step.getRelation();
        Contents staged = relations.remove(stage);
        if (staged == null) {
            throw new WarehouseException(Kind.STALE, "the stage is gone");
        }
        Optional.ofNullable(relations.put(model, staged)).ifPresent(old -> relations.put(stage, old));
        published.add(model);
        if (halfFilled.remove(stage)) {
            broken.add("no empty relation: " + Names.of(model) + " was published half filled");
        }
        int version = Integer.parseInt(staged.mark().getDefinition());
        if (Integer.parseInt(step.getArguments().get("saw")) < version) {
            broken.add("no stale read: " + Names.of(model) + " was planned from a look older than its request");
        }
        if (highest.merge(model, version, Math::max) > version) {
            broken.add("never backwards: " + Names.of(model) + " went back to version " + version);
        }
    }

    private void maybeUnreachable() throws WarehouseException {
        if (chance()) {
            throw new WarehouseException(Kind.UNREACHABLE, "no connection");
        }
    }

    private boolean chance() {
        return faults > 0 && random.nextDouble() < faults;
    }
}
