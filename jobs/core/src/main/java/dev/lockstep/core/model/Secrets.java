package dev.lockstep.core.model;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Swaps secret values for the placeholders that stand for them in events, and back. */
public final class Secrets {
    private static final Pattern PLACEHOLDER = Pattern.compile("__lockstep_secret_(\\w+?)__(?!_)");

    private final Map<String, String> values;
    private final List<Map.Entry<String, String>> longestFirst;

    /** Takes the values by name. */
    public Secrets(Map<String, String> values) {
        this.values = Map.copyOf(values);
        longestFirst = this.values.entrySet().stream()
                .filter(entry -> !entry.getValue().isEmpty())
                .sorted(Comparator.comparing((Map.Entry<String, String> entry) ->
                                -entry.getValue().length())
                        .thenComparing(Map.Entry::getKey))
                .toList();
    }

    /** What stands in events for the secret of this name, which is made of letters, digits and underscores. */
    public static String placeholder(String name) {
        return "__lockstep_secret_" + name + "__";
    }

    /** Fills in the values, as they are: like dbt, it leaves quoting to whoever wrote the text. */
    public String reveal(String text) {
        return PLACEHOLDER.matcher(text).replaceAll(match -> {
            String value = values.get(match.group(1));
            if (value == null) {
                throw new BadInput("the secret " + match.group(1) + " is not set where the job runs");
            }
            return Matcher.quoteReplacement(value);
        });
    }

    public String hide(String text) {
        String hidden = text;
        for (Map.Entry<String, String> secret : longestFirst) {
            hidden = hidden.replace(secret.getValue(), placeholder(secret.getKey()));
        }
        return hidden;
    }
}
