package dev.lockstep.core.execute;

import dev.lockstep.core.model.BadInput;
import dev.lockstep.core.warehouse.Profile;
import dev.lockstep.core.warehouse.Session;
import dev.lockstep.core.warehouse.Targets;
import dev.lockstep.core.warehouse.WarehouseException;
import dev.lockstep.core.warehouse.WarehouseException.Kind;
import dev.lockstep.events.Answer;
import dev.lockstep.events.Probe;
import dev.lockstep.events.Step;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A target's session, opened on first use and again when its profile changes. A fault in a driver or a warehouse module
 * comes out as a {@link WarehouseException}, so that it costs a model and not the job.
 */
final class Connections implements Session {
    private final String target;
    private final Targets targets;
    private @Nullable Lease current;
    private boolean closed;

    Connections(String target, Targets targets) {
        this.target = target;
        this.targets = targets;
    }

    private static final class Lease {
        final Profile profile;
        final Session session;
        int users;

        Lease(Profile profile, Session session) {
            this.profile = profile;
            this.session = session;
        }
    }

    private interface Use<T> {
        T of(Session session) throws WarehouseException;
    }

    @Override
    public Inspection inspect(Scope scope) throws WarehouseException {
        return use(session -> session.inspect(scope), Kind.REJECTED);
    }

    @Override
    public Answer answer(Probe probe) throws WarehouseException {
        return use(session -> session.answer(probe), Kind.REJECTED);
    }

    @Override
    public void execute(Step step, String id, Progress progress) throws WarehouseException {
        use(
                session -> {
                    session.execute(step, id, progress);
                    return step;
                },
                Kind.IN_DOUBT);
    }

    @Override
    public Fate settle(Step step, String id, @Nullable String handle) throws WarehouseException {
        return use(session -> session.settle(step, id, handle), Kind.REJECTED);
    }

    @Override
    public void query(String sql, Consumer<List<String>> header, Consumer<List<@Nullable String>> rows)
            throws WarehouseException {
        use(
                session -> {
                    session.query(sql, header, rows);
                    return sql;
                },
                Kind.REJECTED);
    }

    @Override
    public synchronized void close() {
        closed = true;
        if (current != null) {
            current.session.close();
        }
    }

    private <T> T use(Use<T> use, Kind fault) throws WarehouseException {
        Lease lease = acquire();
        try {
            return use.of(lease.session);
        } catch (BadInput e) {
            throw new WarehouseException(Kind.REJECTED, String.valueOf(e.getMessage()));
        } catch (RuntimeException | StackOverflowError e) {
            throw unexpected(fault, e);
        } finally {
            release(lease);
        }
    }

    private synchronized Lease acquire() throws WarehouseException {
        try {
            Profile profile = targets.find(target)
                    .filter(found -> !closed)
                    .orElseThrow(
                            () -> new WarehouseException(Kind.UNREACHABLE, "the job has no profile for " + target));
            Lease lease = current;
            if (lease == null || !lease.profile.equals(profile)) {
                Lease old = lease;
                lease = new Lease(profile, targets.warehouse(target).open(profile));
                current = lease;
                if (old != null && old.users == 0) {
                    old.session.close();
                }
            }
            lease.users++;
            return lease;
        } catch (BadInput e) {
            throw new WarehouseException(Kind.DENIED, String.valueOf(e.getMessage()));
        } catch (RuntimeException e) {
            throw unexpected(Kind.REJECTED, e);
        }
    }

    /** The fault's message is left out: nobody has checked it for secrets. */
    private static WarehouseException unexpected(Kind kind, Throwable fault) {
        StackTraceElement[] frames = fault.getStackTrace();
        return new WarehouseException(
                kind, "unexpected " + fault.getClass().getName() + (frames.length > 0 ? " at " + frames[0] : ""));
    }

    private synchronized void release(Lease lease) {
        if (--lease.users == 0 && lease != current) {
            lease.session.close();
        }
    }
}
