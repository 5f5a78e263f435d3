package dev.lockstep.dbt.jinja;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.lockstep.dbt.text.Place;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** A text in the strict subset of Jinja. Anything beyond the subset throws {@link OutsideSubset}. */
public final class Template {
    /** What {@code is_incremental()} answers. */
    public enum Form {
        FULL,
        INCREMENTAL
    }

    /** A part with a form appears only in that form. */
    sealed interface Part {}

    record Text(@Nullable Form form, String text) implements Part {}

    record Output(@Nullable Form form, Expression expression, Place place) implements Part {}

    record Settings(Expression.Call call, Place place) implements Part {}

    private final List<Part> parts;

    private Template(List<Part> parts) {
        this.parts = parts;
    }

    public static Template parse(String text, Place start) {
        return new Template(new TemplateParser(text, start).parts());
    }

    /** A whole file, which dbt strips of the space around it. */
    public static Template file(String text, Place start) {
        String skipped = text.substring(0, text.length() - text.stripLeading().length());
        return parse(text.strip(), start.after(skipped));
    }

    public static boolean hasJinja(String text) {
        return TemplateParser.nextTag(text, 0) >= 0;
    }

    /** Renders a value in a YAML file. As in dbt, one expression alone keeps its type. */
    public static JsonNode value(String text, Place place, Scope scope) {
        if (!hasJinja(text)) {
            return TextNode.valueOf(text);
        }
        Template template = parse(text, place);
        List<Part> filled = template.parts.stream()
                .filter(part -> !(part instanceof Text plain && plain.text().isEmpty()))
                .toList();
        if (filled.size() == 1 && filled.get(0) instanceof Output output && output.form() == null) {
            return new Evaluator(scope, output.place(), true).plain(output.expression());
        }
        return TextNode.valueOf(template.render(scope, Form.FULL));
    }

    /** True for a {@code ref} or {@code source} without braces, as in the {@code to} of a test or a foreign key. */
    public static boolean namesRelation(String text) {
        return text.matches("(?s)\\s*(ref|source)\\s*\\(.*\\)\\s*");
    }

    /** Renders a text that {@link #namesRelation}. */
    public static String relation(String text, Place place, Scope scope) {
        return parse("{{ " + text + " }}", place).render(scope, Form.FULL);
    }

    /** Hands over the arguments of each {@code config()}, in order. */
    public void configure(Scope scope, BiConsumer<ObjectNode, Place> config) {
        for (Part part : parts) {
            if (part instanceof Settings settings) {
                config.accept(new Evaluator(scope, settings.place(), false).config(settings.call()), settings.place());
            }
        }
    }

    public String render(Scope scope, Form form) {
        StringBuilder rendered = new StringBuilder();
        for (Part part : parts) {
            if (part instanceof Text text && (text.form() == null || text.form() == form)) {
                rendered.append(text.text());
            } else if (part instanceof Output output && (output.form() == null || output.form() == form)) {
                rendered.append(new Evaluator(scope, output.place(), false).print(output.expression()));
            }
        }
        return rendered.toString();
    }
}
