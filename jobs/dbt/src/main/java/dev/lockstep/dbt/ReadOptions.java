package dev.lockstep.dbt;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * dbt's command-line options, as the user typed them.
 *
 * @param vars a YAML dictionary
 * @param environment the whole environment. It holds secrets
 */
public record ReadOptions(
        @Nullable Path profilesDir,
        @Nullable String target,
        @Nullable String vars,
        List<String> select,
        List<String> exclude,
        Map<String, String> environment) {
    public ReadOptions {
        select = List.copyOf(select);
        exclude = List.copyOf(exclude);
        environment = Map.copyOf(environment);
    }

    public static ReadOptions of(Map<String, String> environment) {
        return new ReadOptions(null, null, null, List.of(), List.of(), environment);
    }

    @Override
    public String toString() {
        return "ReadOptions[target=" + target + ", select=" + select + ", exclude=" + exclude + "]";
    }
}
