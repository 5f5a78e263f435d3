package dev.lockstep.databricks.plan;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.lockstep.databricks.catalog.Existing;
import dev.lockstep.databricks.catalog.Memory;
import dev.lockstep.databricks.catalog.Ownership;
import dev.lockstep.databricks.declared.Increment;
import dev.lockstep.databricks.traits.Check;
import dev.lockstep.databricks.traits.Clustering;
import dev.lockstep.databricks.traits.Comment;
import dev.lockstep.databricks.traits.ForeignKey;
import dev.lockstep.databricks.traits.Key;
import dev.lockstep.databricks.traits.Policy;
import dev.lockstep.databricks.traits.Tag;
import dev.lockstep.databricks.traits.Target;
import dev.lockstep.databricks.traits.Trait;
import dev.lockstep.databricks.traits.Traits;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The traits that a relation is to have.
 *
 * @param declared those of the model that the catalog can hold
 * @param gated the model's CHECKs on a table with a policy. Databricks allows no such table, so each write checks them
 * @param kept those of others that a step removes, and that must be put back
 * @param ownership all that Lockstep owns while it works
 * @param result all that it owns afterwards
 * @param departed the columns that go
 * @param frozen whether the traits are to stay as they are
 */
record Goal(
        Target target,
        List<Trait> declared,
        List<Trait> gated,
        List<Trait> kept,
        Ownership ownership,
        Ownership result,
        Set<String> departed,
        boolean frozen) {

    /** For a relation that keeps its rows, where incremental_apply_config_changes has a say. */
    static Goal betweenRebuilds(Job job, Existing existing, Target target) {
        if (!job.dataRun()
                && job.declared().increment().map(Increment::appliesConfig).orElse(true)) {
            return of(job, target, List.of());
        }
        Ownership owned = existing.ownership();
        List<Trait> gated = existing.traits().stream().anyMatch(Policy.class::isInstance)
                ? job.declared().traits().stream()
                        .filter(trait -> trait instanceof Check && owned.owns(trait))
                        .toList()
                : List.of();
        List<Trait> compared = job.declared().traits().stream()
                .filter(trait -> !gated.contains(trait))
                .toList();
        List<Difference> ignored =
                Difference.between(AppliedOptions.forComparing(job, existing), compared, owned::owns);
        if (!ignored.isEmpty() && !job.dataRun()) {
            job.draft()
                    .note(ignored.stream()
                            .map(difference -> difference.trait().slot())
                            .collect(joining(
                                    ", ",
                                    "incremental_apply_config_changes is false, so these wait for a full refresh: ",
                                    "")));
        }
        // A column that is added is protected all the same, or its values would show until the next full refresh.
        Set<String> added = new HashSet<>(target.columns().keySet());
        added.removeAll(existing.target().columns().keySet());
        List<Trait> kept = Stream.concat(
                        job.memory().map(Memory::restore).orElse(List.of()).stream()
                                .filter(trait -> target.columns().keySet().containsAll(trait.columns())),
                        compared.stream().filter(trait -> Traits.protects(trait) && trait.uses(added)))
                .distinct()
                .toList();
        return new Goal(target, List.of(), gated, kept, owned, owned, departed(job, target), true);
    }

    /** {@code endangered} are traits of the relation that a step may remove. */
    static Goal of(Job job, Target target, List<Trait> endangered) {
        List<Trait> all = job.declared().traits();
        Ownership ownership = job.existing()
                .map(Existing::ownership)
                .orElse(Ownership.NOTHING)
                .towards(Ownership.of(all));
        Set<String> departed = departed(job, target);

        List<Trait> kept = new ArrayList<>();
        Set<String> slots = new HashSet<>();
        Stream.concat(job.memory().map(Memory::restore).orElse(List.of()).stream(), endangered.stream())
                .filter(trait -> !ownership.owns(trait) && slots.add(trait.slot()))
                .forEach(trait -> {
                    if (!trait.uses(departed) && target.columns().keySet().containsAll(trait.columns())) {
                        kept.add(trait);
                    } else if (!(trait instanceof Comment)) {
                        job.draft().note("the " + trait.slot() + " goes with its column");
                    }
                });

        boolean policed = all.stream().anyMatch(Policy.class::isInstance)
                || Stream.concat(kept.stream(), job.existing().stream().flatMap(found -> found.traits().stream()))
                        .anyMatch(trait -> trait instanceof Policy && !ownership.owns(trait) && !trait.uses(departed));
        List<Trait> declared = new ArrayList<>();
        List<Trait> gated = new ArrayList<>();
        for (Trait trait : all) {
            if (policed && trait instanceof Check) {
                gated.add(trait);
                job.draft()
                        .note("Databricks allows no CHECK beside a mask or row filter, so Lockstep's own writes check "
                                + trait.show());
            } else if (target.columns().keySet().containsAll(trait.columns())) {
                declared.add(trait);
            } else if (trait instanceof Comment comment) {
                job.draft().note("there is no column " + comment.column() + " to take its description");
            } else if (!job.task().provisional()) {
                throw job.declared()
                        .invalid("the " + trait.slot() + " needs a column that the relation lacks; it has "
                                + String.join(", ", target.columns().keySet()));
            }
        }
        return new Goal(target, declared, gated, kept, ownership, Ownership.of(all), departed, false);
    }

    /** Why the columns cannot change so, if someone else's mask or row filter needs one that would go. */
    static Optional<String> strandedPolicy(Job job, Existing existing, Shape shape) {
        Set<String> departed = Shape.keys(shape.removed());
        Set<String> declared = job.declared().traits().stream().map(Trait::slot).collect(toSet());
        return Traits.only(Policy.class, existing.traits()).stream()
                .filter(policy -> !declared.contains(policy.slot())
                        && !existing.ownership().owns(policy))
                .filter(policy -> policy.uses(departed) && !departed.contains(policy.column()))
                .findFirst()
                .map(policy ->
                        "the " + policy.slot() + ", which the model does not declare, needs a column that would go;"
                                + " have its owner change it first");
    }

    /**
     * The gated CHECKs that the table's rows are not known to keep. Owning one shows that they do only under a policy:
     * without one, Databricks may have refused to add it.
     */
    List<Trait> unproven(Job job) {
        boolean replaced = job.published() && (job.declared().increment().isEmpty() || job.fullRefresh());
        return job.existing().filter(unused -> !replaced).stream()
                .flatMap(existing -> gated.stream()
                        .filter(check -> existing.inSlotOf(check).isEmpty())
                        .filter(check -> !existing.ownership().owns(check)
                                || existing.traits().stream().noneMatch(Policy.class::isInstance)))
                .toList();
    }

    /** What is kept, and the tags, keys and clustering that make way for a column to go, as it may stay after all. */
    List<Trait> owed(Job job) {
        if (departed.isEmpty()) {
            return kept;
        }
        Stream<Trait> present = job.existing().stream()
                .flatMap(existing -> AppliedOptions.of(existing, job.catalog(), key -> key.uses(departed)).stream());
        Stream<Trait> departing = Stream.concat(job.memory().map(Memory::restore).orElse(List.of()).stream(), present)
                .filter(trait -> trait.uses(departed))
                .filter(trait -> trait instanceof Tag
                        || trait instanceof Key
                        || trait instanceof ForeignKey
                        || trait instanceof Clustering);
        return Stream.concat(kept.stream(), departing).distinct().toList();
    }

    /** Whether the trait goes unless it is wanted. */
    boolean removes(Trait trait) {
        return !frozen && ownership.owns(trait);
    }

    /** What is kept gives way to whatever is in its slot by now. */
    List<Trait> wanted(List<Trait> actual) {
        Set<String> taken = actual.stream().map(Trait::slot).collect(toSet());
        return Stream.concat(declared.stream(), kept.stream().filter(trait -> !taken.contains(trait.slot())))
                .toList();
    }

    /** Every NOT NULL and CHECK that new rows must keep, less those that are {@code enforced} already. */
    List<Trait> rules(List<Trait> enforced) {
        Set<String> taken = enforced.stream().map(Trait::slot).collect(toSet());
        return Stream.concat(wanted(List.of()).stream().filter(trait -> !taken.contains(trait.slot())), gated.stream())
                .filter(Gate::isRule)
                .toList();
    }

    private static Set<String> departed(Job job, Target target) {
        Set<String> departed = new HashSet<>();
        job.existing()
                .ifPresent(found -> departed.addAll(found.target().columns().keySet()));
        departed.removeAll(target.columns().keySet());
        return departed;
    }
}
