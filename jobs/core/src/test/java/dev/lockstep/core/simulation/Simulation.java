package dev.lockstep.core.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.core.audit.Finding;
import dev.lockstep.core.audit.Verifier;
import dev.lockstep.core.model.Hashes;
import dev.lockstep.core.report.Report;
import dev.lockstep.core.state.TargetState;
import dev.lockstep.core.state.Work;
import dev.lockstep.core.testing.Models;
import dev.lockstep.core.wire.Codec;
import dev.lockstep.core.wire.LogEntry;
import dev.lockstep.events.DeploymentOutcome;
import dev.lockstep.events.Drift;
import dev.lockstep.events.LogRecord;
import dev.lockstep.events.Mark;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.RelationName;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** One seeded story of deployments and faults, on one thread, and the invariants that must hold at its end. */
final class Simulation {
    private static final int MOST_MOVES = 200_000;

    private final Random random;
    private final World world;
    private final Users users;
    private final List<SimulatedJob> replaced = new ArrayList<>();
    private SimulatedJob job;
    private SimulatedJob.Checkpoint checkpoint = SimulatedJob.Checkpoint.NONE;
    private int attempts;

    /** Low where replaced owners stay frozen until the new one has got as far as they had. */
    private final double wakefulness;

    Simulation(long seed) {
        random = new Random(new SplittableRandom(seed).nextLong());
        world = new World(random);
        users = new Users(world, random);
        wakefulness = random.nextBoolean() ? 1 : 0.2;
        job = new SimulatedJob(world, checkpoint, attempts++);
    }

    List<LogRecord> run() {
        world.warehouse.faults = random.nextBoolean() ? 0 : 0.06;
        world.repeats = random.nextBoolean() ? 0 : 0.05;
        boolean twoOwners = random.nextBoolean();
        double crashes = random.nextInt(4) * 0.004;
        for (int acts = 2 + random.nextInt(7); acts > 0; acts--) {
            users.act();
            for (int moves = random.nextInt(random.nextBoolean() ? 40 : 400); moves > 0; moves--) {
                disturb(crashes, twoOwners);
                move();
            }
        }
        rest();
        whatReadersSawWasRight();
        everyDeploymentEnds();
        rowsLandOnce();
        if (!twoOwners) {
            // A replaced owner can still make its staging late. The next deployment removes that.
            noStagingIsLeft();
        }
        converges();
        noStagingIsLeft();
        replayEqualsLiveState();
        whatReadersSawWasRight();

        theLogVerifies();
        return world.log;
    }

    /** A run is cancelled as it is sent, and the job dies after that many moves. Another deployment follows. */
    void runCancelled(int moves) {
        users.runAndCancel();
        for (int move = 0; move < moves; move++) {
            move();
        }
        job = new SimulatedJob(world, checkpoint, attempts++);
        users.deployMended();
        rest();
        everyDeploymentEnds();
    }

    private void disturb(double crashes, boolean twoOwners) {

        if (random.nextDouble() < (job.isExposed() ? 8 : 1) * crashes) {
            if (twoOwners && random.nextBoolean()) {
                replaced.add(job);
            } else {
                job.die(random);
            }
            checkpoint = random.nextInt(4) == 0 ? SimulatedJob.Checkpoint.NONE : checkpoint;
            job = new SimulatedJob(world, checkpoint, attempts++);
        } else if (random.nextInt(50) == 0) {
            checkpoint = job.checkpoint().orElse(checkpoint);
        } else if (random.nextInt(50) == 0) {
            world.pass(Duration.ofSeconds(random.nextInt(40)));
            job.sequencer.tick(world.now());
        }
    }

    private boolean move() {
        int choice = random.nextInt(30);
        return (choice == 0 && world.warehouse.finishOne())
                || (choice < 3
                        && !replaced.isEmpty()
                        && random.nextDouble() < wakefulness
                        && replaced.get(random.nextInt(replaced.size())).move(random))
                || job.move(random);
    }

    /** Runs until nothing is left to happen. */
    private void rest() {
        for (int moves = 0; ; moves++) {
            assertThat(moves).as("every deployment ends").isLessThan(MOST_MOVES);
            if (!move() && !world.warehouse.finishOne() && replaced.stream().noneMatch(old -> old.move(random))) {
                world.pass(Duration.ofSeconds(10));
                job.sequencer.tick(world.now());
                if (!job.move(random)) {
                    return;
                }
            }
        }
    }

    private Report report(String id) {
        Report report = new Report(id);
        world.log.forEach(report::accept);
        return report;
    }

    /** The warehouse checks after each statement that no relation is missing, half filled or older than it was. */
    private void whatReadersSawWasRight() {
        assertThat(world.warehouse.broken).isEmpty();
    }

    private void everyDeploymentEnds() {
        TargetState state = job.sequencer.state();
        assertThat(users.requests)
                .as("every deployment ends")
                .allMatch(id -> report(id).ended());
        assertThat(state.requests().open()).as("every deployment ends").isEmpty();
        for (String id : users.requests) {
            assertThat(report(id).models())
                    .as("no change is ignored in silence")
                    .noneMatch(model -> model.getReason().equals("it differs"));
        }
        assertThat(state.outbox()).as("every notice is published").isEmpty();
        assertThat(state.hinted()).as("every catalog change is looked into").isEmpty();
    }

    private void rowsLandOnce() {
        List<String> reported = new ArrayList<>();
        for (String id : users.requests) {
            report(id).models().stream()
                    .filter(model -> model.getStatements().stream().anyMatch(sql -> sql.startsWith("append")))
                    .forEach(model -> reported.add(Work.build(id, model.getRelation())));
        }
        assertThat(world.warehouse.batches)
                .as("rows exactly once")
                .doesNotHaveDuplicates()
                .containsExactlyInAnyOrderElementsOf(reported);
        // An approval or a repair is a deployment of its own, which runs the same hooks again.
        if (users.requests.stream().allMatch(id -> id.startsWith("d")) && !repaired()) {
            assertThat(world.warehouse.hooks()).as("hooks at most once").doesNotHaveDuplicates();
        }
    }

    private boolean repaired() {
        return world.log.stream().anyMatch(record -> record.getBody() instanceof Drift drift && drift.getRepairing());
    }

    private void noStagingIsLeft() {
        assertThat(world.warehouse.names()).as("no staging left").noneMatch(name -> name.contains(ToyWarehouse.STAGE));
    }

    private void converges() {
        world.warehouse.faults = 0;
        String mending = users.deployMended();
        rest();
        assertThat(report(mending).result().getOutcome())
                .as("%s", report(mending))
                .isEqualTo(DeploymentOutcome.SUCCEEDED);
        for (ModelDefinition model : users.models()) {
            ToyWarehouse.Contents contents = world.warehouse.relations.get(model.getRelation());
            assertThat(contents).as("no missing relation").isNotNull();
            assertThat(contents.mark().getDefinition())
                    .as("ends in the latest state")
                    .isEqualTo(model.getSql());
            assertThat(contents.tampered()).as("every change noticed").isFalse();
        }
        String again = users.deployMended();
        rest();
        assertThat(report(again).statements()).as("no change, no DDL").isEmpty();
    }

    private void replayEqualsLiveState() {
        Map<String, byte[]> replayed = new HashMap<>();
        TargetState state = new TargetState(SimulatedJob.store(replayed), List.of());
        for (int offset = 0; offset < world.log.size(); offset++) {
            if (world.log.get(offset).getTarget().equals(World.TARGET)) {
                state.apply(offset, world.log.get(offset));
            }
        }
        assertThat(decoded(replayed)).as("replay equals live state").isEqualTo(decoded(job.sequencerState));
        Map<RelationName, Mark> observed = new HashMap<>();
        state.observations()
                .all()
                .forEach(seen -> observed.put(
                        seen.getRelation().getName(), seen.getRelation().getMark()));
        Map<RelationName, Mark> actual = new HashMap<>();
        world.warehouse.relations.forEach((name, contents) -> actual.put(name, contents.mark()));
        List.of(observed, actual).forEach(marks -> marks.remove(Models.relation(Users.SHARED)));
        assertThat(observed).as("replay equals a fresh inspection").isEqualTo(actual);
    }

    /** Covers one DDL at a time per schema, one statement per relation, threads, parents first and revision order. */
    private void theLogVerifies() {
        List<Finding> findings = new ArrayList<>();
        Verifier verifier = new Verifier(target -> new ToyPlanner(), findings::add);
        for (int offset = 0; offset < world.log.size(); offset++) {
            verifier.accept(new LogEntry(0, offset, world.log.get(offset)));
        }
        assertThat(findings)
                .as("the rules of order, and plans from recorded inputs")
                .isEmpty();
    }

    private static Map<String, String> decoded(Map<String, byte[]> entries) {
        Map<String, String> hashes = new TreeMap<>();
        entries.forEach((key, value) -> hashes.put(key, Hashes.of(Codec.STATE.decode(value))));
        return hashes;
    }

    /** The log so far, for finding out why a seed fails. */
    String story() {
        return IntStream.range(0, world.log.size())
                .mapToObj(offset -> {
                    LogRecord record = world.log.get(offset);
                    return offset + " "
                            + (record.getEpoch() == null
                                    ? "admit"
                                    : record.getEpoch().getAttempt()) + " "
                            + record.getBody().getClass().getSimpleName() + " " + record.getBody();
                })
                .collect(Collectors.joining("\n"));
    }
}
