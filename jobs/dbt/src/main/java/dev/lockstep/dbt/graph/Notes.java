package dev.lockstep.dbt.graph;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;

/** Gathers what the user should hear into one line per subject. Safe for many threads. */
public final class Notes {
    private static final int SHOWN = 20;

    private final Map<String, NavigableSet<String>> names = new TreeMap<>();

    /** {@code what} is a plural, such as "seeds". */
    public void leftToDbt(String what, String name) {
        add("Left to dbt: " + what, name);
    }

    public synchronized void add(String subject, String name) {
        names.computeIfAbsent(subject, key -> new TreeSet<>()).add(name);
    }

    public synchronized List<String> lines() {
        List<String> lines = new ArrayList<>();
        names.forEach((subject, all) -> lines.add(subject + ": "
                + String.join(", ", all.stream().limit(SHOWN).toList())
                + (all.size() > SHOWN ? " and " + (all.size() - SHOWN) + " more" : "")));
        return lines;
    }
}
