package dev.lockstep.localwarehouse.commands;

import dev.lockstep.localwarehouse.sql.Name;
import dev.lockstep.localwarehouse.sql.Result;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A statement, read as far as the object that it changes. The body reads the rest and acts, with that object locked.
 *
 * @param ddl whether it changes the catalog and moves no data
 */
record Command(@Nullable Name target, boolean ddl, Supplier<Result> body) {
    static Command reading(Supplier<Result> body) {
        return new Command(null, false, body);
    }

    static Command writing(Name target, Supplier<Result> body) {
        return new Command(target, false, body);
    }

    static Command ddl(Name target, Runnable body) {
        return new Command(target, true, silent(body));
    }

    /** For what concerns a session, a catalog or a whole schema. */
    static Command other(Runnable body) {
        return new Command(null, false, silent(body));
    }

    static Supplier<Result> silent(Runnable body) {
        return () -> {
            body.run();
            return Result.NONE;
        };
    }
}
