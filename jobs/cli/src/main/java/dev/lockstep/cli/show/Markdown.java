package dev.lockstep.cli.show;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.core.model.Limits;
import dev.lockstep.core.model.Names;
import dev.lockstep.events.Change;
import dev.lockstep.events.DeploymentResult;
import dev.lockstep.events.ModelResult;
import dev.lockstep.events.Outcome;
import dev.lockstep.history.Diff;
import dev.lockstep.history.Outcomes;
import dev.lockstep.history.Words;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A plan as a pull request's comment. Users' text appears only as code, which is the one place where neither Markdown
 * nor GitHub's mentions and links apply.
 */
public final class Markdown {
    /** GitHub takes 65,536 characters. The rest is for whatever a workflow adds. */
    private static final int BYTES = 60_000;

    private static final int OVERVIEW_BYTES = BYTES / 3;
    private static final int BLOCK_CHARACTERS = 6_000;
    private static final int CLOSING_BYTES = 300;
    private static final Pattern BACKTICKS = Pattern.compile("`{3,}");

    /** What a reviewer must not miss comes first, and so is the last to be left out. */
    private static final List<Outcome> URGENT = List.of(Outcome.DROPPED, Outcome.HELD, Outcome.FAILED);

    private Markdown() {}

    public static String plan(String target, List<ModelResult> models, DeploymentResult result) {
        List<ModelResult> news = models.stream()
                .filter(Outcomes::isNews)
                .sorted(Comparator.comparingInt(model -> -URGENT.indexOf(model.getOutcome())))
                .toList();
        boolean idle = models.stream().allMatch(model -> model.getOutcome() == Outcome.UNCHANGED);
        StringBuilder comment = new StringBuilder(
                "### Lockstep " + (idle ? "finds no changes" : "plan") + ": " + Outcomes.plannedTally(models) + "\n\n");
        comment.append(overview(target, news, result));
        if (news.stream().anyMatch(model -> model.getOutcome() == Outcome.HELD)) {
            comment.append(
                    "**A held change is not made until someone approves it**, or does what its reason says.\n\n");
        }
        int room = BYTES - CLOSING_BYTES - bytes(comment.toString());
        int omitted = 0;
        for (ModelResult model : news) {
            String details = details(model);
            if (bytes(details) <= room) {
                comment.append(details);
                room -= bytes(details);
            } else {
                omitted++;
            }
        }
        if (omitted > 0) {
            comment.append("The details of " + Words.count(omitted, "model")
                    + " do not fit here. `lockstep plan` shows them.");
        }
        return comment.toString().stripTrailing();
    }

    private static String overview(String target, List<ModelResult> news, DeploymentResult result) {
        List<String> all = Stream.concat(news.stream().map(Markdown::headline), Reports.remarks(result).stream())
                .map(line -> Words.shortened(line.render(false)).replaceAll("\\s*\\R\\s*", " "))
                .toList();
        List<String> lines = new ArrayList<>(List.of("# " + Words.oneLine(target)));
        int used = 0;
        for (String line : all) {
            used += bytes(line) + 1;
            if (used > OVERVIEW_BYTES) {
                lines.add("# and " + Words.count(all.size() + 1L - lines.size(), "more line"));
                break;
            }
            lines.add(line);
        }
        return fenced("diff", String.join("\n", lines));
    }

    private static String details(ModelResult model) {
        List<String> lines = new ArrayList<>();
        model.getReason().lines().forEach(line -> lines.add("# " + line));
        model.getNotes().forEach(note -> ("note: " + note).lines().forEach(line -> lines.add("# " + line)));
        for (Change change : model.getChanges()) {
            Diff diff = Diff.of(change);
            lines.add(diff.title());
            lines.addAll(diff.rows());
        }
        String sql = model.getStatements().stream()
                .map(statement -> statement.strip() + ";")
                .collect(Collectors.joining("\n\n"));
        // On one line, it is a block of HTML, in which Markdown does not apply.
        String name = Words.oneLine(Names.of(model.getRelation()))
                .replace("&", "&amp;")
                .replace("<", "&lt;");
        return "<details><summary>" + Outcomes.verb(model.getOutcome()) + " <code>" + name + "</code></summary>\n\n"
                + fenced("diff", cut(String.join("\n", lines)))
                + (sql.isEmpty() ? "" : fenced("sql", cut(sql)))
                + "</details>\n\n";
    }

    private static Text headline(ModelResult model) {
        return Results.headline(model, Outcomes.verb(model.getOutcome()));
    }

    private static String fenced(String language, String code) {
        int longest = BACKTICKS
                .matcher(code)
                .results()
                .mapToInt(run -> run.group().length())
                .max()
                .orElse(2);
        String fence = "`".repeat(longest + 1);
        return fence + language + "\n" + code + "\n" + fence + "\n\n";
    }

    private static String cut(String code) {
        return Limits.cut(code, BLOCK_CHARACTERS, "\n... cut here; lockstep plan shows all of it");
    }

    /** As it is printed, with control characters replaced. */
    private static int bytes(String text) {
        return Text.of(text).render(false).getBytes(UTF_8).length;
    }
}
