package dev.lockstep.core.sql;

import static java.util.stream.Collectors.joining;

import dev.lockstep.core.model.BadInput;
import dev.lockstep.core.model.Config;
import dev.lockstep.core.model.Names;
import dev.lockstep.events.DataTest;
import dev.lockstep.events.Lane;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.Recovery;
import dev.lockstep.events.RelationName;
import dev.lockstep.events.Step;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A declared test as SQL that both warehouses accept, with dbt's rules for judging its result. */
public final class RowTest {
    /** The action of a step that counts a test's failures and has them judged. Every warehouse executes it. */
    public static final String TEST = "test";

    /** The action of the steps from {@link #afterwards}. The core hands them to the warehouse as {@link #TEST}. */
    public static final String ACTION = "published-test";

    private static final Pattern THRESHOLD = Pattern.compile("\\s*(!=|<>|>=|<=|==|=|>|<)\\s*(\\d{1,18})\\s*");

    /** The longest query that a message can hold whole. */
    private static final int SHOWN = 3500;

    private static final String MODEL_SQL = "MODEL_SQL";

    private final DataTest test;
    private final ModelDefinition model;
    private final Config config;
    private final Quoting quoting;

    private RowTest(ModelDefinition model, DataTest test, Quoting quoting) {
        this.test = test;
        this.model = model;
        this.config = config(model, test);
        this.quoting = quoting;
    }

    /** The tests that run on a model's rows before they are published. */
    public static List<RowTest> gating(ModelDefinition model, Quoting quoting) {
        return model.getTests().stream()
                .filter(test -> !test.getKind().equals("sql"))
                .map(test -> new RowTest(model, test, quoting))
                .toList();
    }

    /** Steps for the tests that come as whole queries, which run once the model is published. */
    public static List<Step> afterwards(ModelDefinition model, Set<String> done) {
        List<Step> steps = new ArrayList<>();
        for (DataTest test : model.getTests()) {
            String milestone = "test " + test.getName();
            String sql = test.getSql();
            if (test.getKind().equals("sql") && sql != null && !done.contains(milestone)) {
                Config config = config(model, test);
                String failures = config.text("fail_calc")
                        .map(calculation -> "CAST(coalesce(" + calculation + ", 0) AS BIGINT)")
                        .orElse("count(*)");
                String count = "SELECT " + failures + " FROM (\n" + sql + "\n) AS failures";
                steps.add(new Step(
                        count,
                        model.getRelation(),
                        Lane.DATA,
                        Recovery.REPEAT,
                        false,
                        ACTION,
                        arguments(test, config, sql.length() <= SHOWN ? sql : "run the test's compiled SQL"),
                        milestone));
            }
        }
        return steps;
    }

    /** A query for the number of failures. {@code rows} is a quoted relation, or a query in parentheses. */
    public String count(String rows) {
        return "SELECT count(*) FROM (" + failures(rows) + ") AS failures";
    }

    /** A query for the offending rows among {@code rows}. */
    public String failures(String rows) {
        String column = Optional.ofNullable(test.getColumn()).orElseThrow(() -> config.invalid("column", "is missing"));
        String tested = config.text("where")
                        .map(where -> "(SELECT * FROM " + rows + " AS unfiltered WHERE " + where + "\n)")
                        .orElse(rows)
                + " AS tested";
        return switch (test.getKind()) {
            case "not_null" -> "SELECT * FROM %s WHERE (%s) IS NULL".formatted(tested, column);
            case "unique" ->
                ("SELECT %2$s AS unique_field, count(*) AS n_records FROM %1$s WHERE (%2$s) IS NOT NULL"
                                + " GROUP BY %2$s HAVING count(*) > 1")
                        .formatted(tested, column);
            case "accepted_values" ->
                ("SELECT %2$s AS value_field, count(*) AS n_records FROM %1$s WHERE (%2$s) IS NOT NULL"
                                + " AND (%2$s) NOT IN (%3$s) GROUP BY %2$s")
                        .formatted(tested, column, values());
            case "relationships" ->
                ("SELECT %2$s AS from_field FROM %1$s WHERE (%2$s) IS NOT NULL AND (%2$s) NOT IN"
                                + " (SELECT %3$s FROM %4$s AS parent WHERE (%3$s) IS NOT NULL)")
                        .formatted(tested, column, config.required("field"), parent(rows));
            default -> throw config.invalid("kind", test.getKind() + " is not a test that Lockstep runs");
        };
    }

    /**
     * What {@link #judge} needs, to be kept in a step's arguments. {@code shown} are the rows as a user can still
     * query them once the staging is gone. Where that is too long for a message, a word stands for the model's SQL.
     */
    public Map<String, String> arguments(String shown) {
        String whole = failures(shown.length() <= SHOWN ? shown : "");
        return arguments(test, config, shown.length() <= SHOWN && whole.length() <= SHOWN ? whole : abridged(shown));
    }

    private String abridged(String shown) {
        String rows = shown;
        for (String form : Arrays.asList(model.getIncrementalSql(), model.getSql())) {
            if (form != null && !form.isBlank()) {
                rows = rows.replace(rows.contains(form) ? form : new Lexer().trim(form), MODEL_SQL);
            }
        }
        String query = failures(rows.length() <= SHOWN / 2 ? rows : "(" + MODEL_SQL + ")");
        return query.length() > SHOWN
                ? "run the test's compiled SQL"
                : query + " -- with the model's compiled SQL for " + MODEL_SQL + "; `lockstep plan` prints it";
    }

    private static Map<String, String> arguments(DataTest test, Config config, String show) {
        boolean warns = config.text("severity").orElse("error").equalsIgnoreCase("warn");
        return Map.of(
                "test",
                test.getName(),
                "errorIf",
                warns ? "<0" : threshold(config, "error_if"),
                "warnIf",
                threshold(config, "warn_if"),
                "show",
                show);
    }

    /** What there is to say about a test, given its step's arguments. Empty when it passed. */
    public static Optional<Finding> judge(Map<String, String> arguments, long failures) {
        boolean error = holds(arguments.getOrDefault("errorIf", "!=0"), failures);
        if (!error && !holds(arguments.getOrDefault("warnIf", "!=0"), failures)) {
            return Optional.empty();
        }
        return Optional.of(new Finding(
                error,
                "test %s %s with %d offending %s. To see them: %s"
                        .formatted(
                                arguments.get("test"),
                                error ? "failed" : "warned",
                                failures,
                                failures == 1 ? "row" : "rows",
                                arguments.get("show"))));
    }

    /** An error fails the model; anything else is a note. */
    public record Finding(boolean error, String message) {}

    private String values() {
        boolean quote = config.flag("quote", true);
        List<String> values = config.list("values");
        if (values.isEmpty()) {
            throw config.invalid("values", "is missing");
        }
        return values.stream()
                .map(value -> quote ? quoting.literal(value) : value)
                .collect(joining(", "));
    }

    private String parent(String rows) {
        RelationName to = Optional.ofNullable(test.getTo()).orElseThrow(() -> config.invalid("to", "is missing"));
        return to.equals(model.getRelation()) ? rows : quoting.relation(to);
    }

    private static Config config(ModelDefinition model, DataTest test) {
        return Config.parse(Names.of(model) + ": test " + test.getName(), test.getConfig());
    }

    private static String threshold(Config config, String key) {
        String threshold = config.text(key).orElse("!=0");
        if (!THRESHOLD.matcher(threshold).matches()) {
            throw config.invalid(key, "must be a comparison with a whole number, such as \">10\"");
        }
        return threshold;
    }

    private static boolean holds(String threshold, long failures) {
        Matcher parts = THRESHOLD.matcher(threshold);
        if (!parts.matches()) {
            throw new BadInput("not a threshold: " + threshold);
        }
        int order = Long.compare(failures, Long.parseLong(parts.group(2)));
        String operator = parts.group(1).replace("!=", "<>");
        return operator.contains(order < 0 ? "<" : order > 0 ? ">" : "=");
    }
}
