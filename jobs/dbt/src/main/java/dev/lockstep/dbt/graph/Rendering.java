package dev.lockstep.dbt.graph;

import dev.lockstep.dbt.graph.Model.Code;
import dev.lockstep.dbt.jinja.Scope;
import dev.lockstep.dbt.jinja.Template;
import dev.lockstep.dbt.jinja.Template.Form;
import dev.lockstep.dbt.jinja.Variables;
import dev.lockstep.dbt.text.Place;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * One form of a model, before ephemeral models are inlined.
 *
 * @param reads the ids that its query reads
 * @param parents those and the ids that its hooks read, each with its line
 */
public record Rendering(Code code, Set<String> reads, Map<String, Integer> parents) {
    public static Rendering of(
            Resource model, Template template, HookList hooks, Form form, Catalogue catalogue, Scope outer) {
        Catalogue.Reader reader = catalogue.reader(model);
        Scope scope = Variables.rendering(outer.with(reader));
        String sql = template.render(scope, form);
        Map<String, Integer> reads = reader.parents();
        Place place = Place.of(model.path() + " (in a hook)");
        Code code =
                new Code(sql, render(hooks.before(), place, scope, form), render(hooks.after(), place, scope, form));
        Map<String, Integer> parents = reader.parents();
        // A hook may name its own model.
        if (!reads.containsKey(model.id())) {
            parents.remove(model.id());
        }
        return new Rendering(code, reads.keySet(), parents);
    }

    private static List<String> render(List<String> hooks, Place place, Scope scope, Form form) {
        List<String> rendered = new ArrayList<>();
        hooks.forEach(hook -> rendered.add(Template.parse(hook, place).render(scope, form)));
        return rendered;
    }

    public Code inlined(Ephemerals ephemerals) {
        return new Code(ephemerals.inline(code.sql(), reads), code.preHooks(), code.postHooks());
    }
}
