package dev.lockstep.core.model;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.core.sql.Lexer;
import dev.lockstep.core.sql.Token;
import dev.lockstep.events.Lane;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.Recovery;
import dev.lockstep.events.RelationName;
import dev.lockstep.events.Step;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * A model's hooks. The core runs them around a planner's steps, all but the settings: statements share no session, so
 * a setting goes with each later statement, probe, hook and test of the model.
 */
public final class Hooks {
    private static final Lexer LEXER = new Lexer();
    private static final Set<String> DDL =
            Set.of("alter", "drop", "rename", "exchange", "grant", "revoke", "comment", "set");

    private Hooks() {}

    /** The pre-hooks that SET something in their session. */
    public static List<String> settings(ModelDefinition model) {
        return model.getPreHooks().stream()
                .filter(hook -> isSetting(LEXER.code(hook)))
                .toList();
    }

    /** The model with the hooks of an incremental run in place of those of a full one. */
    public static ModelDefinition advancing(ModelDefinition model) {
        return ModelDefinition.newBuilder(model)
                .setPreHooks(pre(model, true))
                .setPostHooks(post(model, true))
                .build();
    }

    public static List<String> pre(ModelDefinition model, boolean incremental) {
        return requireNonNullElse(incremental ? model.getIncrementalPreHooks() : null, model.getPreHooks());
    }

    public static List<String> post(ModelDefinition model, boolean incremental) {
        return requireNonNullElse(incremental ? model.getIncrementalPostHooks() : null, model.getPostHooks());
    }

    /** The pre-hooks whose milestones are not among {@code done}, without their sessions. */
    public static List<Step> before(ModelDefinition model, boolean incremental, Set<String> done) {
        return steps(model.getRelation(), "pre-hook", pre(model, incremental), done, earlier -> Map.of());
    }

    /**
     * Each hook is a milestone, named by its kind and position.
     *
     * @param session the arguments for a hook that follows the given ones
     */
    public static List<Step> steps(
            RelationName relation,
            String kind,
            List<String> hooks,
            Set<String> done,
            Function<List<String>, Map<String, String>> session) {
        List<Step> steps = new ArrayList<>();
        for (int index = 0; index < hooks.size(); index++) {
            String sql = hooks.get(index);
            String milestone = kind + " " + (index + 1);
            List<Token> code = LEXER.code(sql);
            if (!code.isEmpty() && !isSetting(code) && !done.contains(milestone)) {
                Map<String, String> arguments = session.apply(hooks.subList(0, index));
                steps.add(new Step(sql, relation, lane(code), Recovery.REPORT, true, "", arguments, milestone));
            }
        }
        return steps;
    }

    /** SET TAG ON and SET DEFAULT ROLE change the catalog, not the session. */
    private static boolean isSetting(List<Token> code) {
        return startsWith(code, "set")
                && !startsWith(code, "set", "tag", "on")
                && !startsWith(code, "set", "default", "role");
    }

    private static Lane lane(List<Token> code) {
        boolean createsWithoutData = startsWith(code, "create") && code.stream().noneMatch(token -> token.is("select"));
        return createsWithoutData || DDL.stream().anyMatch(verb -> startsWith(code, verb)) ? Lane.DDL : Lane.DATA;
    }

    private static boolean startsWith(List<Token> code, String... words) {
        return code.size() >= words.length
                && IntStream.range(0, words.length).allMatch(at -> code.get(at).is(words[at]));
    }
}
