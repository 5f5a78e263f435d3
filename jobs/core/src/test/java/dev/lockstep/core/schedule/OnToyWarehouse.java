package dev.lockstep.core.schedule;

import dev.lockstep.core.report.Report;
import dev.lockstep.core.simulation.ToyWarehouse;
import dev.lockstep.core.testing.LocalPipeline;
import dev.lockstep.core.testing.Models;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.ModelResult;
import dev.lockstep.events.Outcome;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;

/** The real core, with threads, over a warehouse in memory. A model's SQL there is its version. */
abstract class OnToyWarehouse {
    final ToyWarehouse warehouse = new ToyWarehouse(new Random(1));
    final LocalPipeline pipeline = new LocalPipeline(ToyWarehouse.PROFILE, warehouse);

    @AfterEach
    void stop() {
        pipeline.close();
    }

    static ModelDefinition table(String relation, int version, String... parents) {
        return Models.table(relation, Integer.toString(version))
                .parents(parents)
                .build();
    }

    static Map<String, Outcome> outcomes(Report report) {
        return report.models().stream().collect(Collectors.toMap(ModelResult::getModel, ModelResult::getOutcome));
    }

    /** Holds up the first statement that matches, until the gate is opened. */
    Gate gate(String sql) {
        Gate gate = new Gate(new CompletableFuture<>(), new CompletableFuture<>());
        warehouse.beforeStep(step -> {
            if (step.getSql().startsWith(sql) && gate.reached().complete(null)) {
                gate.opened().join();
            }
        });
        return gate;
    }

    record Gate(CompletableFuture<Void> reached, CompletableFuture<Void> opened) {
        void await() {
            reached.orTimeout(60, TimeUnit.SECONDS).join();
        }

        void open() {
            opened.complete(null);
        }
    }
}
