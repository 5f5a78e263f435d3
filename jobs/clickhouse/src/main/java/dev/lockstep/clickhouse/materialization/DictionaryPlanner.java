package dev.lockstep.clickhouse.materialization;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lockstep.clickhouse.catalog.ProfileValue;
import dev.lockstep.clickhouse.catalog.Stored;
import dev.lockstep.clickhouse.model.Spec;
import dev.lockstep.clickhouse.plan.Comparison;
import dev.lockstep.clickhouse.plan.Subject;
import dev.lockstep.clickhouse.sql.Code;
import dev.lockstep.clickhouse.sql.Spelling;
import dev.lockstep.clickhouse.sql.Sql;
import dev.lockstep.core.model.Config;
import dev.lockstep.core.model.Hashes;
import dev.lockstep.core.sql.Token;
import dev.lockstep.events.Command;
import dev.lockstep.events.Mark;
import dev.lockstep.events.Plan;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** A dictionary is made anew when its definition or a parent has changed, which also reloads it. */
record DictionaryPlanner(Subject subject) {
    private static final List<String> CLAUSES = List.of("primary_key", "source", "lifetime", "layout", "range");

    /** All that follows the name. */
    static String body(Spec spec) {
        Config config = spec.config();
        List<String> fields = new ArrayList<>();
        for (JsonNode field : config.raw("fields").orElseThrow(() -> config.invalid("fields", "is missing"))) {
            if (!field.isArray() || field.size() != 2) {
                throw config.invalid("fields", "must be pairs of a name and a type");
            }
            String name = field.get(0).asText();
            fields.add((name.startsWith("`") ? name : Sql.identifier(name)) + " "
                    + field.get(1).asText());
        }
        Map<String, String> parts = Map.of(
                "primary_key", spec.requiredFragment(config, "primary_key"),
                "source", source(spec),
                "lifetime", spec.fragment(config, "lifetime"),
                "layout", spec.requiredFragment(config, "layout"),
                "range", spec.fragment(config, "range"));
        return body(spec.statement(String.join(", ", fields)), key -> parts.getOrDefault(key, ""));
    }

    private static String body(String fields, UnaryOperator<String> parts) {
        return CLAUSES.stream()
                .filter(key -> !parts.apply(key).isEmpty())
                .map(key -> key.equals("primary_key")
                        ? " PRIMARY KEY " + Code.of(parts.apply(key)).bare().text()
                        : " " + key.toUpperCase(Locale.ROOT) + "(" + parts.apply(key) + ")")
                .collect(joining("", " (" + fields + ")", ""));
    }

    private static String source(Spec spec) {
        Config config = spec.config();
        if (spec.choice("source_type", "clickhouse", "http").equals("http")) {
            return "HTTP(URL %s FORMAT %s)"
                    .formatted(Sql.literal(config.required("url")), Sql.literal(config.required("format")));
        }
        Config overrides = config.section("connection_overrides");
        return "CLICKHOUSE(USER " + overrides.text("user").map(Sql::literal).orElse(ProfileValue.USER)
                + " PASSWORD " + overrides.text("password").map(Sql::literal).orElse(ProfileValue.PASSWORD)
                + overrides
                        .text("database")
                        .map(name -> " DB " + Sql.literal(name))
                        .orElse(
                                config.text("table").isPresent()
                                        ? " DB " + Sql.literal(spec.name().getSchemaName())
                                        : "")
                + config.text("table")
                        .map(table -> " TABLE " + Sql.literal(table))
                        .orElseGet(() -> " QUERY " + Sql.literal(spec.sql()))
                + config.text("update_field")
                        .map(field -> " UPDATE_FIELD " + Sql.literal(field))
                        .orElse("")
                + (config.text("update_lag").isPresent() ? " UPDATE_LAG " + config.number("update_lag", 0) : "")
                + ")";
    }

    Plan plan() {
        String body = body(subject.spec());
        String definition = Hashes.of(
                Stored.DICTIONARY,
                Spelling.of(comparable(body)),
                subject.spec().config().section("connection_overrides").texts());
        Optional<Stored> existing = subject.existing().filter(old -> old.is(Stored.DICTIONARY));
        String reason = existing.map(old -> reason(old, body, definition)).orElse("materialization changed");
        if (existing.isPresent() && reason.isEmpty()) {
            Mark mark = subject.keptMark(existing.get(), definition);
            subject.annotate(existing.get(), mark, Optional.empty());
            return subject.kept(existing.get(), mark);
        }
        if (comparable(body).contains(" QUERY ")) {
            // A dictionary runs its query only when it is first used.
            new Comparison(subject).columns(subject.spec().sql());
            subject.test("(" + subject.spec().sql() + ")", subject.spec().sql());
        }
        String comment = " COMMENT " + Sql.literal(subject.comment(subject.newMark(definition)));
        new Replacement(subject)
                .define(Stored.DICTIONARY, "", name -> "DICTIONARY " + Sql.relation(name) + body + comment);
        return subject.made(reason);
    }

    private String reason(Stored old, String body, String definition) {
        String stored = body(old.attribute("fields"), old::attribute);
        boolean edited = old.mark()
                .filter(mark -> !mark.getDefinition().equals(definition))
                .isPresent();
        if (edited
                || (!subject.verified(old, definition)
                        && !new Comparison(subject)
                                .same("CREATE DICTIONARY d %s", comparable(body), comparable(stored)))) {
            subject.draft().change("definition", "", stored, body);
            return "definition changed";
        }
        if (subject.stale(old)) {
            return "a parent has changed";
        }
        return subject.task().options().getCommand() == Command.RUN && !subject.built() ? "a run reloads it" : "";
    }

    /** Without the credentials, which the server does not show, and with the query's spelling evened out. */
    private static String comparable(String body) {
        Code code = Code.of(body);
        StringBuilder text = new StringBuilder();
        int copied = 0;
        for (int at = 0; at + 1 < code.size(); at++) {
            boolean credential = code.is(at, "user") || code.is(at, "password");
            if ((credential || code.is(at, "query")) && code.isKind(at + 1, Token.Kind.STRING)) {
                text.append(body, copied, code.tokens().get(at).start())
                        .append(credential ? "" : "QUERY " + Sql.literal(Hashes.of(Spelling.of(code.value(at + 1)))));
                copied = code.tokens().get(at + 1).end();
            }
        }
        return text.append(body, copied, body.length()).toString();
    }
}
