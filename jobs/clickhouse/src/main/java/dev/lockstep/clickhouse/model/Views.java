package dev.lockstep.clickhouse.model;

import dev.lockstep.clickhouse.catalog.Stored;
import dev.lockstep.clickhouse.sql.Code;
import dev.lockstep.clickhouse.sql.Select;
import dev.lockstep.core.model.Names;
import dev.lockstep.core.sql.Token;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.RelationName;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The views that a materialized_view model asks for.
 *
 * @param target the model's own relation, unless it names another table
 */
public record Views(
        RelationName target, boolean explicit, List<Branch> branches, Optional<Schedule> schedule, boolean catchup) {
    private static final Pattern MARKER = Pattern.compile("--\\s?([^\\s:]+):(begin|end)\\s*");
    private static final Pattern TARGET =
            Pattern.compile("--\\s*materialization_target_table\\s*:(.*)", Pattern.DOTALL);

    /**
     * One view.
     *
     * @param identity what the branch is known by. With an explicit target, the first branch's view has the model's name
     *     instead, since that must exist
     * @param source the table whose inserts fire the view. A refreshable view has none
     */
    public record Branch(RelationName view, RelationName identity, String query, Optional<RelationName> source) {}

    public static Optional<Views> of(ModelDefinition model) {
        return model.getMaterialized().equals(Stored.MATERIALIZED_VIEW)
                ? Optional.of(of(new Spec(model)))
                : Optional.empty();
    }

    public static Views of(Spec spec) {
        List<Token> comments = Code.LEXER.tokens(spec.model().getSql()).stream()
                .filter(token -> token.kind() == Token.Kind.COMMENT)
                .toList();
        Optional<RelationName> target = target(spec, comments);
        Optional<Schedule> schedule = Schedule.of(spec);
        Map<String, String> blocks = blocks(spec, comments);
        boolean replaces = schedule.filter(every -> !every.append()).isPresent();
        Map<RelationName, String> queries = new LinkedHashMap<>();
        String prefix = spec.name().getName() + "_";
        if (target.isPresent() && (blocks.size() < 2 || schedule.isPresent())) {

            queries.put(spec.name(), spec.sql());
        } else if (blocks.isEmpty() || replaces) {
            queries.put(Names.beside(spec.name(), prefix + "mv"), spec.sql());
        } else {
            blocks.forEach((name, sql) -> queries.put(Names.beside(spec.name(), prefix + name), sql));
        }
        List<Branch> branches = new ArrayList<>();
        queries.forEach((view, sql) -> branches.add(new Branch(
                target.isPresent() && branches.isEmpty() ? spec.name() : view,
                view,
                spec.stored(sql),
                schedule.isPresent() ? Optional.empty() : Optional.of(source(spec, sql)))));
        return new Views(
                target.orElse(spec.name()),
                target.isPresent(),
                branches,
                schedule,
                spec.config().flag("catchup", true));
    }

    /** The same with one branch, if there is one that is known by this name. */
    public Optional<Views> only(RelationName identity) {
        return branches.stream()
                .filter(branch -> branch.identity().equals(identity))
                .findFirst()
                .map(this::only);
    }

    public Views only(Branch branch) {
        return new Views(target, explicit, List.of(branch), schedule, catchup);
    }

    public boolean appends() {
        return schedule.filter(Schedule::append).isPresent();
    }

    public boolean replaces() {
        return schedule.isPresent() && !appends();
    }

    /** Whether a new view's target gets the rows that are there already. */
    public boolean fills() {
        return schedule.map(every -> !every.empty()).orElse(catchup);
    }

    public List<RelationName> sources() {
        return branches.stream()
                .flatMap(branch -> branch.source().stream())
                .distinct()
                .toList();
    }

    public List<RelationName> names() {
        return branches.stream().map(Branch::view).toList();
    }

    private static RelationName source(Spec spec, String sql) {
        Select.Driver driver = spec.select(sql).driver();
        if (driver.union()) {
            throw spec.invalid("ClickHouse would fire the view for the first branch of its UNION alone; put each"
                    + " branch between --name:begin and --name:end");
        }
        return driver.table()
                .orElseThrow(() -> spec.invalid(
                        "its query reads no table, so no insert would fire it; make it" + " refreshable, or a table"));
    }

    private static Optional<RelationName> target(Spec spec, List<Token> comments) {
        return comments.stream()
                .map(comment -> TARGET.matcher(comment.text()))
                .filter(Matcher::matches)
                .findFirst()
                .map(line -> {
                    Code name = Code.of(line.group(1));
                    if (!name.is(1, ".") || name.size() != 3) {
                        throw spec.invalid("materialization_target_table needs a table with its database; use ref()");
                    }
                    return new RelationName("", name.value(0), name.value(2));
                });
    }

    /** Each branch's query. A WITH ahead of the first branch belongs to all of them, as it does in the whole. */
    private static Map<String, String> blocks(Spec spec, List<Token> comments) {
        String sql = spec.model().getSql();
        Map<String, String> blocks = new LinkedHashMap<>();
        String shared = "";
        String open = null;
        int start = 0;
        for (Token comment : comments) {
            Matcher marker = MARKER.matcher(comment.text());
            if (!marker.matches()) {
                continue;
            }
            String name = marker.group(1);
            Code before = Code.of(sql.substring(start, comment.start()));
            if (marker.group(2).equals("end") && name.equals(open)) {
                String body = spec.statement(before.text());
                blocks.put(name, shared.isEmpty() ? body : shared + "\nSELECT * FROM (" + body + ")");
                open = null;
            } else if (open != null) {
                break;
            } else if (marker.group(2).equals("end")) {
                throw spec.invalid("the marker --%1$s:end has no --%1$s:begin".formatted(name));
            } else if (blocks.containsKey(name)) {
                throw spec.invalid("the marker --" + name + ":begin is repeated; give each branch its own name");
            } else {
                if (blocks.isEmpty() && before.is(0, "with") && before.find("select") == before.size()) {
                    shared = before.text();
                } else {
                    requireGlue(spec, before);
                }
                open = name;
            }
            start = comment.end();
        }
        if (open != null) {
            throw spec.invalid("the marker --%1$s:begin is not closed by --%1$s:end".formatted(open));
        }
        if (!blocks.isEmpty()) {
            requireGlue(spec, Code.of(sql.substring(start)));
        }
        return blocks;
    }

    private static void requireGlue(Spec spec, Code between) {
        if (!between.tokens().stream().allMatch(token -> token.text().matches("(?i)union|all|[()]"))) {
            throw spec.invalid("only UNION ALL may stand outside its --name:begin and --name:end markers, because no"
                    + " view would run the rest");
        }
    }
}
