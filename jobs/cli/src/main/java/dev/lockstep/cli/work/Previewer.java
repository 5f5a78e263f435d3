package dev.lockstep.cli.work;

import dev.lockstep.cli.show.Reports;
import dev.lockstep.cli.show.Spinner;
import dev.lockstep.core.admit.Deployment;
import dev.lockstep.core.model.Names;
import dev.lockstep.core.preview.Preview;
import dev.lockstep.core.report.Report;
import dev.lockstep.core.state.TargetState;
import dev.lockstep.core.warehouse.Profile;
import dev.lockstep.core.warehouse.Session;
import dev.lockstep.core.warehouse.Warehouse;
import dev.lockstep.core.warehouse.WarehouseException;
import dev.lockstep.dbt.Project;
import dev.lockstep.events.DeploymentModel;
import dev.lockstep.events.DeploymentOptions;
import dev.lockstep.events.ModelResult;
import dev.lockstep.events.Outcome;
import dev.lockstep.events.RelationName;
import dev.lockstep.history.Edits;
import dev.lockstep.history.Fold;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Shows what deploying a project would do. */
public final class Previewer {
    private final Workspace workspace;
    private @Nullable Fold fold;

    public Previewer(Workspace workspace) {
        this.workspace = workspace;
    }

    /** Needs neither Kafka nor Flink, and prints nothing. */
    public Report plan(Project project, DeploymentOptions options)
            throws IOException, InterruptedException, WarehouseException {
        Profile profile = project.profile();
        Deployment deployment = Deployer.deployment(project, options);
        Session session = workspace.connect(profile);
        try (Spinner waiting = Spinner.of(workspace.screen(), "Planning")) {
            return Preview.of(
                    deployment,
                    known(profile.target()),
                    Warehouse.of(profile.type()).planner(),
                    session);
        }
    }

    public void show(Project project, Report plan) throws IOException {
        Reports.plan(
                workspace.screen(), project.profile().target(), plan, arranged(project, plan), workspace.verbose());
    }

    /** In the project's order: models are planned side by side, and a plan should read the same each time. */
    public List<ModelResult> arranged(Project project, Report plan) throws IOException {
        String target = project.profile().target();
        Map<RelationName, ModelResult> results = new TreeMap<>(Names.ORDER);
        plan.models().forEach(result -> results.put(result.getRelation(), result));
        // The warehouse holds a query respelled, or not at all, and the log holds it as written.
        List<ModelResult> models = new ArrayList<>();
        for (DeploymentModel entry : project.models()) {
            ModelResult result = results.remove(entry.getModel().getRelation());
            if (result != null) {
                models.add(
                        isEdited(result) ? Edits.withQueryAsWritten(result, known(target), entry.getModel()) : result);
            }
        }
        models.addAll(results.values());
        return models;
    }

    /** A plan starts no Kafka, so it has the log only while the embedded pipeline is up. */
    private TargetState known(String target) throws IOException {
        if (fold == null) {
            fold = workspace.isUp() ? workspace.present().fold() : new Fold();
        }
        return fold.of(target);
    }

    private static boolean isEdited(ModelResult result) {
        return Set.of(Outcome.ALTERED, Outcome.REBUILT, Outcome.HELD).contains(result.getOutcome());
    }
}
