package dev.lockstep.databricks.catalog;

import dev.lockstep.core.model.BadInput;
import dev.lockstep.core.model.Hashes;
import dev.lockstep.core.model.Names;
import dev.lockstep.databricks.sql.Column;
import dev.lockstep.databricks.sql.Sql;
import dev.lockstep.databricks.traits.ForeignKey;
import dev.lockstep.databricks.traits.Property;
import dev.lockstep.databricks.traits.Reference;
import dev.lockstep.databricks.traits.Trait;
import dev.lockstep.databricks.traits.Traits;
import dev.lockstep.events.Mark;
import dev.lockstep.events.RelationName;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * A relation's mark, as this planner reads and writes it.
 *
 * @param restore traits that Lockstep does not own, and must put back because one of its statements removes them
 * @param incoming likewise, other tables' foreign keys
 * @param batch the label of a batch that is being written
 */
public record Memory(
        Contents contents,
        Ownership ownership,
        State state,
        List<Trait> restore,
        List<Reference> incoming,
        String batch) {
    /** The table property that holds the mark. */
    public static final String PROPERTY = Property.RESERVED + "mark";

    public enum State {
        DONE,
        /** The rows may be the old ones or the new. */
        WRITING,
        /** The rows are new, and traits may be missing. */
        BUILT,
        /** The rows are as they were, and traits may be missing. */
        ALTERED
    }

    /**
     * What the rows were made from.
     *
     * @param columns a hash of the columns, which shows when someone else has changed them
     * @param given the checksum of the query's columns when they were last seen to fit the table's, or empty
     * @param incremental whether the table may hold rows that its query no longer gives
     * @param partial whether the table has columns that its query no longer gives
     * @param frozenAt when the latest SQL with a frozen watermark that was used for it was compiled, in milliseconds
     */
    public record Contents(
            String definition,
            String build,
            String parents,
            String columns,
            String given,
            boolean incremental,
            boolean partial,
            long frozenAt) {
        public static String hash(Collection<Column> columns) {
            return Hashes.of(columns.stream()
                    .map(column -> List.of(column.name(), column.shape()))
                    .toList());
        }

        public Contents giving(String checksum) {
            return new Contents(definition, build, parents, columns, checksum, incremental, partial, frozenAt);
        }
    }

    public Memory(Contents contents, Ownership ownership) {
        this(contents, ownership, State.DONE, List.of(), List.of(), "");
    }

    public static Memory of(Mark mark) {
        Map<String, String> detail = mark.getDetail();
        String frozen = detail.getOrDefault("frozen", "");
        String owner = Names.of(mark.getRelation());
        return new Memory(
                new Contents(
                        mark.getDefinition(),
                        mark.getBuild(),
                        mark.getParents(),
                        detail.getOrDefault("columns", ""),
                        detail.getOrDefault("given", ""),
                        detail.containsKey("incremental"),
                        detail.containsKey("partial"),
                        frozen.matches("\\d{1,18}") ? Long.parseLong(frozen) : 0),
                Ownership.of(detail.getOrDefault("own", ""), Traits.read(Trait.class, list(detail, "keys"), owner)),
                mark.getDone()
                        ? State.DONE
                        : Arrays.stream(State.values())
                                .filter(state -> state.name().equalsIgnoreCase(detail.get("state")))
                                .findFirst()
                                .orElse(State.WRITING),
                Traits.read(Trait.class, list(detail, "restore"), owner),
                Traits.read(Reference.class, list(detail, "incoming"), owner),
                detail.getOrDefault("batch", ""));
    }

    /** The parents of the declared foreign keys. A damaged mark has none, and fails only its own model. */
    static List<RelationName> awaitedParents(Mark mark) {
        try {
            return Traits.only(ForeignKey.class, of(mark).ownership.keys()).stream()
                    .map(ForeignKey::parent)
                    .toList();
        } catch (BadInput damaged) {
            return List.of();
        }
    }

    public Mark mark(RelationName relation, String project) {
        Map<String, String> detail = new TreeMap<>(Map.of(
                "columns",
                contents.columns(),
                "incremental",
                contents.incremental() ? "1" : "",
                "partial",
                contents.partial() ? "1" : "",
                "frozen",
                contents.frozenAt() == 0 ? "" : String.valueOf(contents.frozenAt()),
                "own",
                ownership.text(),
                "keys",
                Traits.write(Trait.class, ownership.keys()),
                "state",
                state == State.DONE ? "" : Sql.fold(state.name()),
                "restore",
                Traits.write(Trait.class, restore),
                "incoming",
                Traits.write(Reference.class, incoming),
                "batch",
                batch));
        detail.put("given", contents.given());
        detail.values().removeIf(value -> value.isEmpty() || value.equals("[]"));
        return new Mark(
                relation,
                relation,
                project,
                contents.definition(),
                contents.build(),
                contents.parents(),
                state == State.DONE,
                detail);
    }

    /** Whether writing {@code other} over this would tell nothing new. */
    public boolean says(Memory other) {
        return ownership.sameAs(other.ownership)
                && new Memory(contents, other.ownership, state, restore, incoming, batch).equals(other);
    }

    public Memory in(State next) {
        return new Memory(contents, ownership, next, restore, incoming, batch);
    }

    public Memory owning(Ownership next) {
        return new Memory(contents, next, state, restore, incoming, batch);
    }

    public Memory restoring(List<Trait> traits, List<Reference> references) {
        return new Memory(contents, ownership, state, traits, references, batch);
    }

    /** Counts frozen SQL as used from before it is sent: only the label can then show that it has yet to land. */
    public Memory sending(String label, long frozenAt) {
        Contents spent = new Contents(
                contents.definition,
                contents.build,
                contents.parents,
                contents.columns,
                contents.given,
                contents.incremental,
                contents.partial,
                Math.max(frozenAt, contents.frozenAt));
        return new Memory(spent, ownership, state, restore, incoming, label);
    }

    private static String list(Map<String, String> detail, String key) {
        return detail.getOrDefault(key, "[]");
    }
}
