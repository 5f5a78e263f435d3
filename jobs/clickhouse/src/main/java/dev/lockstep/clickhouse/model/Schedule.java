package dev.lockstep.clickhouse.model;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lockstep.clickhouse.catalog.Stored;
import dev.lockstep.clickhouse.sql.Code;
import dev.lockstep.clickhouse.sql.Sql;
import dev.lockstep.core.model.Config;
import dev.lockstep.events.RelationName;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * A model's {@code refreshable}.
 *
 * @param timing what follows REFRESH, up to APPEND
 */
public record Schedule(String timing, boolean append, boolean empty, List<RelationName> dependsOn) {
    /** A failed APPEND keeps the rows that it wrote, so each retry would add them again. */
    private static final String NO_RETRIES = " SETTINGS refresh_retries = 0";

    private static final Set<String> KEYS =
            Set.of("interval", "randomize", "depends_on", "depends_on_validation", "append", "empty");

    public static Optional<Schedule> of(Spec spec) {
        Optional<JsonNode> raw = spec.config().raw("refreshable");
        if (raw.isEmpty() || raw.get().asText().equalsIgnoreCase("false")) {
            return Optional.empty();
        }
        if (!raw.get().isObject()) {
            throw spec.config().invalid("refreshable", "must be a dictionary, such as {'interval': 'EVERY 1 HOUR'}");
        }
        Config config = spec.config().section("refreshable");
        config.keys().stream()
                .filter(key -> !KEYS.contains(key))
                .sorted()
                .findFirst()
                .ifPresent(key -> {
                    throw config.invalid(key, "is not one of " + new TreeSet<>(KEYS));
                });
        String interval = spec.requiredFragment(config, "interval");
        if (!Code.of(interval).is(0, "every") && !Code.of(interval).is(0, "after")) {
            throw config.invalid("interval", "must start with EVERY or AFTER");
        }
        List<RelationName> dependsOn = Code.of(spec.fragment(config, "depends_on")).split(",").stream()
                .map(name -> name.relation(0, spec.name().getSchemaName())
                        .orElseThrow(() -> config.invalid("depends_on", "must name views, as in database.model_mv")))
                .toList();
        String randomize = spec.fragment(config, "randomize");
        config.flag("depends_on_validation", false);
        return Optional.of(new Schedule(
                interval
                        + (randomize.isEmpty() ? "" : " RANDOMIZE FOR " + randomize)
                        + (dependsOn.isEmpty()
                                ? ""
                                : dependsOn.stream().map(Sql::relation).collect(joining(", ", " DEPENDS ON ", ""))),
                config.flag("append", false),
                config.flag("empty", false),
                dependsOn));
    }

    /** The clause of a CREATE. */
    public String clause() {
        return "REFRESH " + timing + (append ? NO_RETRIES + " APPEND" : "");
    }

    /** A stored schedule in the form of {@link #timing}. */
    public static String timingOf(Stored view) {
        return view.schedule().replace(NO_RETRIES, "");
    }
}
