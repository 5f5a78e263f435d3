package dev.lockstep.cli.show;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.events.Change;
import dev.lockstep.events.DeploymentOutcome;
import dev.lockstep.events.DeploymentResult;
import dev.lockstep.events.ModelResult;
import dev.lockstep.events.Outcome;
import dev.lockstep.events.RelationName;
import dev.lockstep.events.Severity;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.commonmark.parser.Parser;
import org.commonmark.renderer.html.HtmlRenderer;
import org.junit.jupiter.api.Test;

class MarkdownTest {
    private static final DeploymentResult RESULT =
            new DeploymentResult("", DeploymentOutcome.SUCCEEDED, Map.of(), "", List.of());

    @Test
    void usersTextIsOnlyEverCode() {
        String text = "EVIL</code></details> @EVIL\n\n```\n# EVIL [a](b)\r````\r~~~\n<b>EVIL</b> &amp; `EVIL";
        String comment = Markdown.plan(
                text,
                List.of(model(text, Outcome.HELD, text)),
                new DeploymentResult(
                        "", DeploymentOutcome.HELD, Map.of(), text, List.of(new RelationName("", text, text))));

        String html =
                HtmlRenderer.builder().build().render(Parser.builder().build().parse(comment));

        assertThat(html).contains("&lt;b&gt;EVIL&lt;/b&gt; &amp;amp; `EVIL;");
        assertThat(html.replaceAll("<code[^<]*</code>", ""))
                .doesNotContain("EVIL")
                .containsOnlyOnce("</details>");
    }

    @Test
    void aPlanOfAnySizeFitsACommentAndKeepsWhatIsHeld() {
        List<ModelResult> models = new ArrayList<>();
        for (int index = 0; index < 18_000; index++) {
            models.add(
                    model("m" + index, Outcome.REBUILT, index == 0 ? "é`\u0001".repeat(100_000) : "select " + index));
        }
        models.add(model("precious", Outcome.HELD, "select 1"));

        String comment = Markdown.plan("clickhouse://embedded", models, RESULT);

        assertThat(Text.of(comment).render(false).getBytes(UTF_8).length).isBetween(55_000, 60_000);
        assertThat(comment)
                .startsWith("### Lockstep plan: 18,000 to rebuild, 1 to hold")
                .containsSubsequence(
                        "? hold      shop.precious", "more lines", "hold <code>shop.precious</code>", "cut here")
                .endsWith("do not fit here. `lockstep plan` shows them.");
    }

    @Test
    void noChangeTakesAFewLines() {
        ModelResult same = ModelResult.newBuilder(model("a", Outcome.UNCHANGED, ""))
                .setNotes(List.of())
                .build();

        assertThat(Markdown.plan("clickhouse://embedded", List.of(same), RESULT))
                .isEqualTo("### Lockstep finds no changes: 1 unchanged\n\n```diff\n# clickhouse://embedded\n```");
    }

    private static ModelResult model(String name, Outcome outcome, String text) {
        return new ModelResult(
                "",
                name,
                new RelationName("", "shop", name),
                outcome,
                text,
                null,
                Severity.REBUILD,
                List.of(new Change("query", name, "select 0", text)),
                List.of(text),
                List.of(text));
    }
}
