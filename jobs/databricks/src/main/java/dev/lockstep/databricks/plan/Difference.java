package dev.lockstep.databricks.plan;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import dev.lockstep.databricks.traits.Constraint;
import dev.lockstep.databricks.traits.Key;
import dev.lockstep.databricks.traits.NotNull;
import dev.lockstep.databricks.traits.Property;
import dev.lockstep.databricks.traits.Trait;
import dev.lockstep.databricks.traits.Traits;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** A trait that must come, go or change. */
record Difference(Optional<Trait> before, Optional<Trait> after) {
    /** A trait that is not wanted goes only if it is {@code removable}, or has a name that a wanted one needs. */
    static List<Difference> between(List<Trait> actual, List<Trait> wanted, Predicate<Trait> removable) {
        Map<String, List<Trait>> bySlot = actual.stream().collect(groupingBy(Trait::slot));
        List<Difference> differences = new ArrayList<>();
        for (Trait trait : wanted) {
            List<Trait> found = Optional.ofNullable(bySlot.remove(trait.slot())).orElse(List.of());
            if (found.stream().noneMatch(trait::satisfiedBy)) {
                differences.add(new Difference(found.stream().findFirst(), Optional.of(trait)));
            }
        }
        Set<String> names = Traits.only(Constraint.class, wanted).stream()
                .map(Constraint::name)
                .collect(toSet());
        Set<String> keyColumns = Traits.only(Key.class, actual).stream()
                .filter(key -> key.primary() && bySlot.containsKey(key.slot()) && !removable.test(key))
                .flatMap(key -> key.columns().stream())
                .collect(toSet());
        for (Trait trait : actual) {
            boolean stuck = (trait instanceof Property property && !property.removable())
                    || (trait instanceof NotNull rule && keyColumns.contains(rule.column()));
            boolean inTheWay = trait instanceof Constraint constraint && names.contains(constraint.name());
            if (bySlot.containsKey(trait.slot()) && !stuck && (inTheWay || removable.test(trait))) {
                differences.add(new Difference(Optional.of(trait), Optional.empty()));
            }
        }
        return differences;
    }

    /** What must be removed. Anything but a constraint is simply set over its old version. */
    Optional<Trait> removal() {
        return before.filter(trait -> after.isEmpty() || trait instanceof Constraint);
    }

    Trait trait() {
        return after.or(() -> before).orElseThrow();
    }

    void record(Draft draft) {
        Trait trait = trait();
        draft.change(
                trait.kind(),
                trait.subject(),
                before.map(Trait::show).orElse(null),
                after.map(Trait::show).orElse(null));
    }
}
