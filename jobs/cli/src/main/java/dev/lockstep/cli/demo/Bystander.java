package dev.lockstep.cli.demo;

import dev.lockstep.core.warehouse.WarehouseException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/** Another user of the warehouse, who sends one statement again and again while a story goes on. */
final class Bystander implements AutoCloseable {
    private final FutureTask<List<String>> answers;
    private volatile boolean stopped;

    /** The statement has run once when this returns. */
    Bystander(Stage stage, String statement, Duration pause) throws WarehouseException {
        List<String> seen = new ArrayList<>(List.of(stage.sql(statement)));
        answers = new FutureTask<>(() -> {
            boolean last;
            do {
                last = stopped;
                Thread.sleep(pause.toMillis());
                seen.add(stage.sql(statement));
            } while (!last);
            return seen;
        });
        new Thread(answers, "bystander").start();
    }

    /** Sends the statement a last time, and gives every answer. */
    List<String> stop() throws InterruptedException {
        close();
        try {
            return answers.get();
        } catch (ExecutionException e) {
            throw new Stage.FalseClaim("another user of the warehouse got an error: " + e.getCause());
        }
    }

    @Override
    public void close() {
        stopped = true;
    }
}
