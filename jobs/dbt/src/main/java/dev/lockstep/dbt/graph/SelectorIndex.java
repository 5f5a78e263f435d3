package dev.lockstep.dbt.graph;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Finds resources by the words in their names, paths and tags, so that a selector need not try every one. */
final class SelectorIndex {
    private static final Pattern SEPARATOR = Pattern.compile("[./]");
    private static final Pattern WILDCARD = Pattern.compile("[*?]");

    private final Collection<Resource> all;
    private final Map<String, List<Resource>> byWord = new HashMap<>();

    SelectorIndex(Collection<Resource> all) {
        this.all = all;
        for (Resource resource : all) {
            List<String> texts = new ArrayList<>(List.of(
                    resource.name(), resource.path(), resource.yaml(), resource.type(), resource.materialized()));
            texts.addAll(resource.fqn());
            texts.addAll(resource.tags());
            for (String word : new HashSet<>(Arrays.asList(SEPARATOR.split(String.join(".", texts), -1)))) {
                byWord.computeIfAbsent(word, key -> new ArrayList<>()).add(resource);
            }
        }
    }

    /** Whatever its method, a selector matches only resources that have each of its whole words. */
    Collection<Resource> candidates(String value) {
        Collection<Resource> fewest = all;
        // A range may hold a separator, and the slash after two stars is optional.
        String plain = value.replace("**/", "**").replaceFirst("\\[.*", "*");
        for (String word : SEPARATOR.split(plain, -1)) {
            List<Resource> holders = byWord.getOrDefault(word, List.of());
            if (!word.isEmpty() && !WILDCARD.matcher(word).find() && holders.size() < fewest.size()) {
                fewest = holders;
            }
        }
        return fewest;
    }
}
