package dev.lockstep.dbt.manifest;

import dev.lockstep.dbt.jinja.Tags;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** Tells what a text may do when dbt renders it, through any chain of macros. Calls are matched by name alone. */
final class Macros {
    enum Trait {
        /** It differs between a full and an incremental run. */
        FORM("\\b(is_incremental|should_full_refresh|load_relation|get_relation)\\s*\\(|\\bflags\\.FULL_REFRESH"),
        /** It runs SQL of its own. */
        QUERY("\\brun_query\\s*\\(|\\bcall\\s+(dbt\\.)?statement\\b|\\badapter\\.(execute|add_query)\\b"),
        /** It has the adapter look at the warehouse or change it. */
        CATALOG(
                "\\badapter\\.(get_relation|get_column|get_missing|list_|check_|drop_|create_|rename_|truncate_|expand_)"
                        + "|\\bload_relation\\s*\\(|\\bdbt\\.is_incremental\\b"),
        /** It looks for its own table, which no compile can switch off. */
        OWN_TABLE("\\b(load_relation|get_relation)\\s*\\([^)]*\\bthis\\b"),
        /** It asks whether the command has --full-refresh. */
        REFRESH_FLAG("\\bshould_full_refresh\\s*\\(|\\bflags\\.FULL_REFRESH"),
        /** It may read what only a run has. */
        RESULTS("\\b(results|schemas|database_schemas)\\b"),
        /** It holds the time of the compile. */
        CLOCK("\\brun_started_at\\b|\\bmodules\\.datetime\\.\\w+\\.(now|utcnow|today)\\b");

        private final Pattern pattern;

        Trait(String regex) {
            pattern = Pattern.compile(regex);
        }
    }

    private static final Pattern CALL = Pattern.compile("\\bdispatch\\s*\\([^'\"]*+['\"](\\w+)|\\b(\\w++)\\s*\\(");
    private static final Pattern ADAPTER_PREFIX = Pattern.compile("^(default|clickhouse|databricks|spark)__");
    static final Set<String> SHIPPED = Set.of("dbt", "dbt_clickhouse", "dbt_databricks", "dbt_spark");
    private static final Set<String> SWITCHED = Set.of("is_incremental", "should_full_refresh");

    private record Body(Set<Trait> traits, Set<String> calls) {}

    private final Map<String, List<Body>> bodies = new HashMap<>();
    private final Map<String, Set<Trait>> reached = new HashMap<>();

    void add(String name, String packageName, String text) {
        if (SWITCHED.contains(name)) {
            return;
        }
        Body body = scan(text);
        // dbt's own macros only ask the catalog: their results are no watermark.
        if (SHIPPED.contains(packageName) && body.traits().remove(Trait.QUERY)) {
            body.traits().add(Trait.CATALOG);
        }
        bodies.computeIfAbsent(ADAPTER_PREFIX.matcher(name).replaceFirst(""), key -> new ArrayList<>())
                .add(body);
    }

    /** To be asked once all macros have been added. */
    Set<Trait> traits(String text) {
        Body body = scan(text);
        body.calls().forEach(name -> body.traits().addAll(reached.computeIfAbsent(name, this::reach)));
        return body.traits();
    }

    private Set<Trait> reach(String macro) {
        Set<Trait> traits = EnumSet.noneOf(Trait.class);
        Set<String> seen = new HashSet<>(Set.of(macro));
        Deque<Body> open = new ArrayDeque<>(bodies.getOrDefault(macro, List.of()));
        while (!open.isEmpty()) {
            Body body = open.pop();
            traits.addAll(body.traits());
            body.calls().stream().filter(seen::add).forEach(name -> open.addAll(bodies.getOrDefault(name, List.of())));
        }
        return traits;
    }

    boolean touchesWarehouse(String text) {
        Set<Trait> traits = traits(text);
        return traits.contains(Trait.QUERY) || traits.contains(Trait.CATALOG);
    }

    private static Body scan(String text) {
        String code = Tags.within(text);
        Body body = new Body(EnumSet.noneOf(Trait.class), new HashSet<>());
        for (Trait trait : Trait.values()) {
            if (trait.pattern.matcher(code).find()) {
                body.traits().add(trait);
            }
        }
        CALL.matcher(code)
                .results()
                .map(call -> call.group(1) != null ? call.group(1) : call.group(2))
                .forEach(name -> body.calls().add(ADAPTER_PREFIX.matcher(name).replaceFirst("")));
        return body;
    }
}
