package dev.lockstep.console.pages;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.console.activity.Run;
import dev.lockstep.events.RelationName;
import java.net.URLEncoder;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The address of a page. All pages lie side by side, so each link is relative and keeps the token before it. */
public record Address(String path, Map<String, String> query) {
    static final Address HOME = new Address("./", Map.of());

    static Address of(Run run) {
        return deployment(run.target(), run.request().id());
    }

    static Address deployment(String target, String id) {
        return new Address("deployment", Map.of("target", target, "id", id));
    }

    static Address of(String target, RelationName relation) {
        return new Address(
                "relation",
                Map.of(
                        "target",
                        target,
                        "catalog",
                        relation.getCatalog(),
                        "schema",
                        relation.getSchemaName(),
                        "name",
                        relation.getName()));
    }

    static Address search(String words) {
        return new Address("search", Map.of("q", words));
    }

    /** Empty if it is not given. */
    String get(String key) {
        return query.getOrDefault(key, "");
    }

    RelationName relation() {
        return new RelationName(get("catalog"), get("schema"), get("name"));
    }

    Address with(String key, String value) {
        Map<String, String> changed = new HashMap<>(query);
        changed.put(key, value);
        return new Address(path, changed);
    }

    String href() {
        String parameters = new TreeMap<>(query)
                .entrySet().stream()
                        .filter(entry -> !entry.getValue().isEmpty())
                        .map(entry -> URLEncoder.encode(entry.getKey(), UTF_8) + "="
                                + URLEncoder.encode(entry.getValue(), UTF_8))
                        .collect(Collectors.joining("&"));
        return parameters.isEmpty() ? path : path + "?" + parameters;
    }
}
