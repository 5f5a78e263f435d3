package dev.lockstep.databricks.plan;

import dev.lockstep.core.sql.Token;
import dev.lockstep.core.warehouse.Catalog;
import dev.lockstep.databricks.catalog.Existing;
import dev.lockstep.databricks.catalog.Memory.State;
import dev.lockstep.databricks.catalog.Ownership;
import dev.lockstep.databricks.sql.Actions;
import dev.lockstep.databricks.sql.Sql;
import dev.lockstep.databricks.sql.Syntax;
import dev.lockstep.databricks.traits.Constraint;
import dev.lockstep.databricks.traits.ForeignKey;
import dev.lockstep.databricks.traits.Key;
import dev.lockstep.databricks.traits.KeyOptions;
import dev.lockstep.databricks.traits.Trait;
import dev.lockstep.events.Probe;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Fills in RELY and TIMESERIES, which information_schema leaves out. The mark has them for Lockstep's own keys. For
 * others it takes a SHOW CREATE TABLE, so that is sent only where the answer matters.
 */
final class AppliedOptions {
    private AppliedOptions() {}

    /** The relation's traits, exact enough to compare with the model's. */
    static List<Trait> forComparing(Job job, Existing existing) {
        List<Trait> declared = job.declared().traits();
        return of(
                existing,
                job.catalog(),
                key -> declared.stream()
                        .anyMatch(trait -> !Ownership.options(trait).equals(KeyOptions.NONE)
                                && trait.slot().equals(key.slot())));
    }

    static List<Trait> of(Existing existing, Catalog catalog, Predicate<Trait> matters) {
        return existing.traits().stream()
                .map(trait -> {
                    if (trait instanceof Key key) {
                        return key.with(options(existing, catalog, key, matters));
                    }
                    return trait instanceof ForeignKey key ? key.with(options(existing, catalog, key, matters)) : trait;
                })
                .toList();
    }

    private static KeyOptions options(Existing existing, Catalog catalog, Constraint key, Predicate<Trait> matters) {
        Ownership ownership = existing.ownership();
        boolean done =
                existing.memory().filter(memory -> memory.state() == State.DONE).isPresent();
        if (ownership.owns(key) ? done : !matters.test(key)) {
            return ownership.appliedOptions(key);
        }
        Probe show =
                new Probe(Actions.SHOW, "SHOW CREATE TABLE " + existing.target().sql(), Map.of());
        return catalog.ask(show).getRows().stream()
                .findFirst()
                .flatMap(row -> shown(Syntax.LEXER.code(row.get(0)), key.name()))
                .orElse(KeyOptions.NONE);
    }

    private static Optional<KeyOptions> shown(List<Token> tokens, String name) {
        for (int start = 0; start + 1 < tokens.size(); start++) {
            if (tokens.get(start).is("constraint")
                    && name(tokens.get(start + 1)).equals(name)) {
                return Optional.of(clause(tokens.subList(start + 1, tokens.size())));
            }
        }
        return Optional.empty();
    }

    /** Reads up to the comma or parenthesis that ends the constraint. */
    private static KeyOptions clause(List<Token> tokens) {
        boolean rely = false;
        String timeseries = "";
        int depth = 0;
        for (int at = 1;
                at < tokens.size()
                        && depth >= 0
                        && !(depth == 0 && tokens.get(at).is(","));
                at++) {
            Token token = tokens.get(at);
            depth += token.is("(") ? 1 : token.is(")") ? -1 : 0;
            rely |= depth == 0 && token.is("rely");
            timeseries = token.is("timeseries") ? name(tokens.get(at - 1)) : timeseries;
        }
        return new KeyOptions(rely, timeseries);
    }

    private static String name(Token token) {
        return Sql.fold(Syntax.name(token.text()));
    }
}
