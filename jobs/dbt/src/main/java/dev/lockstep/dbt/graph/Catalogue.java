package dev.lockstep.dbt.graph;

import dev.lockstep.core.model.BadInput;
import dev.lockstep.dbt.jinja.OutsideSubset;
import dev.lockstep.dbt.jinja.Scope;
import dev.lockstep.dbt.jinja.Template;
import dev.lockstep.dbt.profile.Adapter;
import dev.lockstep.dbt.text.Place;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What {@code ref} and {@code source} can name. */
public final class Catalogue {
    private final Adapter adapter;
    private final Map<String, Resource> named = new HashMap<>();
    private final Set<String> disabled;
    private final Map<String, String> unread;

    /**
     * @param disabled names as {@link #key} gives them
     * @param unread the names that only dbt can resolve, each with what it is
     */
    public Catalogue(Adapter adapter, Collection<Resource> all, Set<String> disabled, Map<String, String> unread) {
        this.adapter = adapter;
        this.disabled = disabled;
        this.unread = unread;
        for (Resource resource : all) {
            Resource other = named.put(key(resource), resource);
            if (other != null) {
                throw Place.of(resource.path())
                        .error("the name " + key(resource) + " is taken by " + other.path() + "; rename one of them");
            }
        }
    }

    /** The name of a model, or "source SOURCE.TABLE". */
    public static String key(Resource resource) {
        return resource.type().equals("source")
                ? sourceKey(resource.fqn().get(resource.fqn().size() - 2), resource.name())
                : resource.name();
    }

    private static String sourceKey(String source, String table) {
        return "source " + source + "." + table;
    }

    /** The id behind a bare {@code ref} or {@code source}. Empty when that is disabled or missing. */
    public Optional<String> resolve(String call, Place place, Scope scope, Notes notes) {
        Reader reader = reader(null);
        return reader.unlessAbsent(() -> Template.relation(call, place, scope.with(reader)), notes)
                .flatMap(sql -> reader.parents.keySet().stream().findFirst());
    }

    /** Resolves names for one model, or for a test or hook that has no {@code this}. */
    public Reader reader(@Nullable Resource self) {
        return new Reader(self);
    }

    /** Remembers what it was asked for. */
    public final class Reader implements Scope.Relations {
        private final @Nullable Resource self;
        private final Map<String, Integer> parents = new LinkedHashMap<>();
        private @Nullable String absent;

        private Reader(@Nullable Resource self) {
            this.self = self;
        }

        /** Ids in the order of their first use, each with its line. */
        public Map<String, Integer> parents() {
            return new LinkedHashMap<>(parents);
        }

        /** dbt skips a test that reads something disabled or missing, where a model would be an error. */
        public Optional<String> unlessAbsent(Supplier<String> render, Notes notes) {
            try {
                return Optional.of(render.get());
            } catch (BadInput e) {
                if (absent == null) {
                    throw e;
                }
                if (!disabled.contains(absent)) {
                    notes.add("Tests are skipped that read what does not exist", absent);
                }
                return Optional.empty();
            }
        }

        @Override
        public Scope.Relation ref(List<String> arguments, Place place) {
            String name = arguments.get(arguments.size() - 1);
            if (unread.containsKey(name)) {
                throw new OutsideSubset(place, "a ref to the " + unread.get(name) + " " + name);
            }
            Resource found = find(name, "the model " + name, place);
            if (arguments.size() == 2 && !found.packageName().equals(arguments.get(0))) {
                throw new OutsideSubset(place, "a ref into the package " + arguments.get(0));
            }
            return read(found, place);
        }

        @Override
        public Scope.Relation source(String source, String table, Place place) {
            String key = sourceKey(source, table);
            return read(find(key, "the " + key, place), place);
        }

        @Override
        public Scope.Relation self(Place place) {
            if (self == null) {
                throw new OutsideSubset(place, "`this` outside a model");
            }
            return new Scope.Relation(self.relation(), adapter.relation(self.relation()));
        }

        private Resource find(String key, String words, Place place) {
            Resource found = named.get(key);
            if (found == null) {
                absent = key;
                throw place.error(words
                        + (disabled.contains(key)
                                ? " is disabled; enable it, or stop reading it"
                                : " does not exist; check its spelling"));
            }
            return found;
        }

        private Scope.Relation read(Resource resource, Place place) {
            parents.putIfAbsent(resource.id(), place.line());
            return new Scope.Relation(
                    resource.relation(),
                    resource.ephemeral()
                            ? adapter.cte(Statements.cteName(resource))
                            : adapter.relation(resource.relation()));
        }
    }
}
