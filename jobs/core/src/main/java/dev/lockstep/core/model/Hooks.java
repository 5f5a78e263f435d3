package dev.lockstep.core.model;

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

/**
 * A model's hooks. The core runs them around a planner's steps, all but those that start with SET: statements share no
 * session, so the planner applies those to each statement and probe of the model.
 */
public final class Hooks {
    private static final Lexer LEXER = new Lexer();
    private static final Set<String> DDL = Set.of("alter", "drop", "rename", "exchange", "grant", "revoke", "comment");

    private Hooks() {}

    /** The pre-hooks that start with SET. */
    public static List<String> settings(ModelDefinition model) {
        return model.getPreHooks().stream()
                .filter(hook -> startsWith(LEXER.code(hook), "set"))
                .toList();
    }

    /** The pre-hooks whose milestones are not among {@code done}. */
    public static List<Step> before(ModelDefinition model, boolean incremental, Set<String> done) {
        List<String> other = incremental ? model.getIncrementalPreHooks() : null;
        return steps(model.getRelation(), "pre-hook", other == null ? model.getPreHooks() : other, done);
    }

    /** The post-hooks whose milestones are not among {@code done}. */
    public static List<Step> after(ModelDefinition model, boolean incremental, Set<String> done) {
        List<String> other = incremental ? model.getIncrementalPostHooks() : null;
        return steps(model.getRelation(), "post-hook", other == null ? model.getPostHooks() : other, done);
    }

    /** Each hook is a milestone, named by its kind and position. */
    public static List<Step> steps(RelationName relation, String kind, List<String> hooks, Set<String> done) {
        List<Step> steps = new ArrayList<>();
        for (int index = 0; index < hooks.size(); index++) {
            String sql = hooks.get(index);
            String milestone = kind + " " + (index + 1);
            List<Token> code = LEXER.code(sql);
            if (!code.isEmpty() && !startsWith(code, "set") && !done.contains(milestone)) {
                steps.add(new Step(sql, relation, lane(code), Recovery.REPORT, true, "", Map.of(), milestone));
            }
        }
        return steps;
    }

    private static Lane lane(List<Token> code) {
        boolean createsWithoutData = startsWith(code, "create") && code.stream().noneMatch(token -> token.is("select"));
        return createsWithoutData || DDL.stream().anyMatch(verb -> startsWith(code, verb)) ? Lane.DDL : Lane.DATA;
    }

    private static boolean startsWith(List<Token> code, String word) {
        return !code.isEmpty() && code.get(0).is(word);
    }
}
