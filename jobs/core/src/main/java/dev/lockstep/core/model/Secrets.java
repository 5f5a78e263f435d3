package dev.lockstep.core.model;

import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Swaps secret values for the placeholders that stand for them in events, and back. */
public final class Secrets {
    private static final Pattern PLACEHOLDER = Pattern.compile("__lockstep_secret_(\\w+?)__");

    private final Swap revealing;
    private final Swap hiding;

    /** Takes the values by name. */
    public Secrets(Map<String, String> values) {
        Map<String, String> byPlaceholder = new HashMap<>();
        Map<String, String> byValue = new HashMap<>();
        new TreeMap<>(values).forEach((name, value) -> {
            byPlaceholder.put(placeholder(name), value);
            if (!value.isEmpty()) {
                byValue.putIfAbsent(value, placeholder(name));
            }
        });
        // A placeholder stays whole, even where a value happens to occur in it.
        byPlaceholder.keySet().forEach(placeholder -> byValue.put(placeholder, placeholder));
        revealing = new Swap(byPlaceholder);
        hiding = new Swap(byValue);
    }

    /** What stands in events for the secret of this name, which is made of letters, digits and underscores. */
    public static String placeholder(String name) {
        return "__lockstep_secret_" + name + "__";
    }

    /** Fills in the values, as they are: like dbt, it leaves quoting to whoever wrote the text. */
    public String reveal(String text) {
        String revealed = revealing.apply(text);
        Matcher unknown = PLACEHOLDER.matcher(revealed);
        if (unknown.find()) {
            throw new BadInput("the secret " + unknown.group(1) + " is not set where the job runs");
        }
        return revealed;
    }

    public String hide(String text) {
        return hiding.apply(text);
    }
}
