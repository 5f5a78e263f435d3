package dev.lockstep.dbt.folder;

import dev.lockstep.core.model.BadInput;
import dev.lockstep.dbt.jinja.OutsideSubset;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;

/** Works through files on all cores, and fails as it would on one. */
final class Parallel {
    /** Below this the JVM is still compiling, and more threads only run more of the code slowly. */
    private static final int WORTHWHILE = 4000;

    private Parallel() {}

    static <T, R> List<R> map(List<T> inputs, Function<T, R> work) {
        if (inputs.size() < WORTHWHILE) {
            return inputs.stream().map(work).toList();
        }
        return inputs.parallelStream().map(input -> attempt(input, work)).toList().stream()
                .map(Supplier::get)
                .toList();
    }

    private static <T, R> Supplier<R> attempt(T input, Function<T, R> work) {
        try {
            R result = work.apply(input);
            return () -> result;
        } catch (BadInput | OutsideSubset e) {
            return () -> {
                throw e;
            };
        }
    }
}
