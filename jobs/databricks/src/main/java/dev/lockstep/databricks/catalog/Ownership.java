package dev.lockstep.databricks.catalog;

import static java.util.stream.Collectors.toCollection;

import dev.lockstep.core.model.Hashes;
import dev.lockstep.databricks.traits.ForeignKey;
import dev.lockstep.databricks.traits.Key;
import dev.lockstep.databricks.traits.KeyOptions;
import dev.lockstep.databricks.traits.Trait;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * The traits that Lockstep has applied or adopted, which are the only ones that it removes.
 *
 * @param slots a short hash of each one's slot
 * @param keys in full: keys with options, which cannot be read back, and foreign keys, which may wait for their parent
 */
public record Ownership(Set<String> slots, List<Trait> keys) {
    public static final Ownership NOTHING = new Ownership(Set.of(), List.of());

    public static Ownership of(List<Trait> declared) {
        return new Ownership(
                declared.stream().map(Ownership::hash).collect(toCollection(TreeSet::new)),
                declared.stream()
                        .filter(trait ->
                                trait instanceof ForeignKey || !options(trait).equals(KeyOptions.NONE))
                        .toList());
    }

    static Ownership of(String text, List<Trait> keys) {
        return new Ownership(
                Arrays.stream(text.split("-")).filter(slot -> !slot.isEmpty()).collect(toCollection(TreeSet::new)),
                keys);
    }

    public static KeyOptions options(Trait trait) {
        if (trait instanceof Key key) {
            return key.options();
        }
        return trait instanceof ForeignKey key ? key.options() : KeyOptions.NONE;
    }

    public boolean owns(Trait trait) {
        return slots.contains(hash(trait));
    }

    /** The options with which the key in this slot was added. */
    public KeyOptions appliedOptions(Trait key) {
        return keys.stream()
                .filter(applied -> applied.slot().equals(key.slot()))
                .findFirst()
                .map(Ownership::options)
                .orElse(KeyOptions.NONE);
    }

    /** For the time in which the traits of {@code next} are being added and these removed. */
    public Ownership towards(Ownership next) {
        Set<String> both = new TreeSet<>(slots);
        both.addAll(next.slots);
        return new Ownership(both, next.keys);
    }

    /** Less traits that are no keys. */
    public Ownership without(List<Trait> traits) {
        Set<String> rest = new TreeSet<>(slots);
        traits.forEach(trait -> rest.remove(hash(trait)));
        return new Ownership(rest, keys);
    }

    /** Giving a key the name that it already has is no change. */
    public boolean sameAs(Ownership other) {
        return slots.equals(other.slots) && essence().equals(other.essence());
    }

    String text() {
        return String.join("-", new TreeSet<>(slots));
    }

    private List<List<Object>> essence() {
        return keys.stream()
                .map(key ->
                        List.of(key.slot(), options(key), key instanceof ForeignKey foreign ? foreign.parent() : ""))
                .map(List::<Object>copyOf)
                .toList();
    }

    private static String hash(Trait trait) {
        return Hashes.of(trait.slot()).substring(0, 8);
    }
}
