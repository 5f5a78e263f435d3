package dev.lockstep.cli.show;

import dev.lockstep.core.model.Names;
import dev.lockstep.core.report.Report;
import dev.lockstep.events.DeploymentOutcome;
import dev.lockstep.events.DeploymentResult;
import dev.lockstep.events.ModelResult;
import dev.lockstep.events.Outcome;
import dev.lockstep.history.Outcomes;
import dev.lockstep.history.Words;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Prints a whole plan, or the end of a request whose models have been shown as they finished. */
public final class Reports {
    private Reports() {}

    /** {@code models} are the report's, as they are to be shown. */
    public static void plan(Screen screen, String target, Report report, List<ModelResult> models, boolean verbose) {
        if (screen.json()) {
            screen.document(Documents.deployment(null, target, models, report.result()));
            return;
        }
        List<Text> lines = new ArrayList<>();
        for (ModelResult model : models) {
            if (verbose || Outcomes.isNews(model)) {
                lines.addAll(Results.planned(model));
                lines.add(Text.of(""));
            }
        }
        lines.addAll(remarks(report.result()));
        boolean idle = models.stream().allMatch(model -> model.getOutcome() == Outcome.UNCHANGED);
        lines.add(Text.of(Style.BOLD, idle ? "No changes" : "Plan")
                .add(" for " + target + ": " + Outcomes.plannedTally(models)
                        + (idle ? "." : "; " + Words.count(report.statements().size(), "statement") + ".")));
        screen.print(lines);
    }

    public static void end(Screen screen, String target, Report report, Duration took) {
        DeploymentResult result = report.result();
        List<ModelResult> models = report.models();
        List<Text> lines = remarks(result);
        String what = models.isEmpty()
                ? ""
                : ": " + Outcomes.tally(models) + "; "
                        + Words.count(report.statements().size(), "statement");
        lines.add(verdict(result.getOutcome())
                .add(what + " in " + Words.of(took) + ".")
                .add(Style.FAINT, " Deployment " + report.id()));
        for (ModelResult model : models) {
            // A hold with no statements is one that approval does not help. Its reason says what does.
            if (model.getOutcome() == Outcome.HELD && !model.getStatements().isEmpty()) {
                lines.add(Text.of("To release " + Names.of(model.getRelation()) + ": ")
                        .add(Style.BOLD, "lockstep approve " + model.getChangeset()));
            }
        }
        screen.print(lines);
        if (screen.json()) {
            screen.document(Documents.deployment(report.id(), target, models, result));
        }
    }

    static List<Text> remarks(DeploymentResult result) {
        List<Text> lines = new ArrayList<>();
        result.getOrphans()
                .forEach(orphan -> lines.add(Text.of(Style.FAINT, "? orphan    ")
                        .add(Style.BOLD, Names.of(orphan))
                        .add("  its model is gone; --prune drops it")));
        if (!result.getMessage().isEmpty()) {
            lines.add(Text.of(result.getMessage()));
        }
        return lines;
    }

    private static Text verdict(DeploymentOutcome outcome) {
        return switch (outcome) {
            case SUCCEEDED -> Text.of(Style.GREEN, "Done");
            case HELD -> Text.of(Style.MAGENTA, "Held");
            case CANCELLED -> Text.of(Style.YELLOW, "Cancelled");
            case FAILED, DENIED, REFUSED -> Text.of(Style.RED, "Failed");
        };
    }
}
