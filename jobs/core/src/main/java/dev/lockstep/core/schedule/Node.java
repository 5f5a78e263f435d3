package dev.lockstep.core.schedule;

import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Consumer;

/** A model's place in the order of work. It is done when it has finished and all that it waited for is done. */
final class Node {
    private final Consumer<Runnable> later;
    private final Set<Node> followers = new LinkedHashSet<>();
    private Runnable whenReady = () -> {};
    private Runnable whenDone = () -> {};
    private int waiting = 1;
    private boolean finished;
    private boolean done;

    Node(Consumer<Runnable> later) {
        this.later = later;
    }

    void after(Node earlier) {
        if (!earlier.done && earlier != this && earlier.followers.add(this)) {
            waiting++;
        }
    }

    void whenDone(Runnable action) {
        whenDone = action;
    }

    /** Ends the adding of predecessors. */
    void whenReady(Runnable action) {
        whenReady = action;
        arrive();
    }

    boolean ready() {
        return waiting == 0;
    }

    void finish() {
        finished = true;
        if (ready() && !done) {
            done = true;
            whenDone.run();
            followers.forEach(follower -> later.accept(follower::arrive));
            followers.clear();
        }
    }

    private void arrive() {
        if (--waiting == 0) {
            later.accept(finished ? this::finish : whenReady);
        }
    }
}
