package dev.lockstep.core.model;

import static java.util.Objects.requireNonNull;

import java.util.Comparator;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Replaces in one pass, longest first, so that no replacement is itself replaced. */
public record Swap(Map<String, String> replacements, Pattern any) {
    public Swap(Map<String, String> replacements) {
        this(
                replacements,
                Pattern.compile(replacements.keySet().stream()
                        .sorted(Comparator.comparingInt(String::length).reversed())
                        .map(Pattern::quote)
                        .collect(Collectors.joining("|"))));
    }

    public String apply(String text) {
        return replacements.isEmpty()
                ? text
                : any.matcher(text)
                        .replaceAll(match -> Matcher.quoteReplacement(requireNonNull(replacements.get(match.group()))));
    }
}
