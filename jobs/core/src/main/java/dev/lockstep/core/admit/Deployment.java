package dev.lockstep.core.admit;

import static java.util.stream.Collectors.joining;

import dev.lockstep.core.model.BadInput;
import dev.lockstep.core.model.Dependencies;
import dev.lockstep.core.model.Hashes;
import dev.lockstep.core.model.Limits;
import dev.lockstep.core.model.Names;
import dev.lockstep.core.model.Ordering;
import dev.lockstep.core.planning.Drifts;
import dev.lockstep.core.sql.RowTest;
import dev.lockstep.core.warehouse.Planner;
import dev.lockstep.core.wire.Codec;
import dev.lockstep.events.AdmittedModel;
import dev.lockstep.events.DeploymentClosed;
import dev.lockstep.events.DeploymentModel;
import dev.lockstep.events.DeploymentOptions;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.RelationName;
import dev.lockstep.events.Request;
import dev.lockstep.events.Requester;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A whole deployment, as a sender has it before it is sent and as admit has it once it has arrived. */
public record Deployment(String project, DeploymentOptions options, List<DeploymentModel> models) {
    /**
     * Checks all that can be checked without the warehouse.
     *
     * @return the models, parents first
     * @throws BadInput for the first thing that is wrong
     */
    public List<AdmittedModel> checked(Planner planner) {
        checkOptions();
        Map<RelationName, DeploymentModel> byRelation = new HashMap<>();
        Map<RelationName, Set<RelationName>> after = new LinkedHashMap<>();
        Map<RelationName, Set<RelationName>> preferred = new HashMap<>();
        for (DeploymentModel entry : models) {
            ModelDefinition model = entry.getModel();
            DeploymentModel rival = byRelation.put(model.getRelation(), entry);
            if (rival != null) {
                throw new BadInput(Names.of(rival.getModel()) + " and " + Names.of(model) + " both make "
                        + Names.of(model.getRelation()) + "; give one of them another alias or schema");
            }
            checkForm(model);
            after.put(model.getRelation(), new LinkedHashSet<>(model.getParents()));
            // Like dbt, it does not fault a model that is left alone.
            if (entry.getSelected()) {
                preferred.put(model.getRelation(), preferredFirst(model, planner));
            }
        }
        planner.order(models.stream()
                        .filter(DeploymentModel::getSelected)
                        .map(DeploymentModel::getModel)
                        .filter(model -> model.getRefusal() == null)
                        .toList())
                .forEach((relation, first) ->
                        preferred.getOrDefault(relation, new HashSet<>()).addAll(first));
        List<RelationName> sorted = Ordering.sort(
                after,
                preferred,
                cycle -> new BadInput("these models wait for each other in a cycle: "
                        + cycle.stream()
                                .map(relation -> Names.of(Objects.requireNonNull(byRelation.get(relation))
                                        .getModel()))
                                .collect(joining(" -> "))));
        List<AdmittedModel> admitted = new ArrayList<>();
        for (RelationName relation : sorted) {
            DeploymentModel entry = Objects.requireNonNull(byRelation.get(relation));
            admitted.add(new AdmittedModel(
                    entry.getModel().getName(),
                    relation,
                    Hashes.of(entry.getModel()),
                    entry.getSelected(),
                    List.copyOf(Objects.requireNonNull(after.get(relation)))));
        }
        return admitted;
    }

    public Map<RelationName, ModelDefinition> definitions() {
        Map<RelationName, ModelDefinition> definitions = new HashMap<>();
        models.forEach(entry -> definitions.put(entry.getModel().getRelation(), entry.getModel()));
        return definitions;
    }

    /** The values to write to {@code lockstep.model-config}, in order. */
    public List<byte[]> records(String id, String target, Requester requester) {
        List<byte[]> records = new ArrayList<>();
        models.forEach(model -> records.add(Codec.REQUEST.encode(new Request(id, target, model))));
        DeploymentClosed closing = new DeploymentClosed(project, options, requester, models.size(), digest(records));
        records.add(Codec.REQUEST.encode(new Request(id, target, closing)));
        return records;
    }

    static String digest(List<byte[]> records) {
        MessageDigest digest = Hashes.sha256();
        records.forEach(record -> digest.update(record, Codec.HEADER_BYTES, record.length - Codec.HEADER_BYTES));
        return HexFormat.of().formatHex(digest.digest());
    }

    /** Foreign keys and tests may refer to each other in a circle, so they order models only where they can. */
    private static Set<RelationName> preferredFirst(ModelDefinition model, Planner planner) {
        Set<RelationName> first = new LinkedHashSet<>();
        if (model.getRefusal() == null) {
            first.addAll(planner.validate(model));
            Drifts.repairs(model);
            RowTest.afterwards(model, Set.of());
        }
        first.addAll(Dependencies.ofTests(model));
        first.remove(model.getRelation());
        return first;
    }

    private void checkOptions() {
        Forms.name("the project's name", project);
        Forms.text("the environment", options.getEnvironment());
        if (models.size() > Limits.MODELS) {
            throw new BadInput("the deployment has " + models.size() + " models, and the limit is " + Limits.MODELS);
        }
        Integer threads = options.getThreads();
        if (threads != null && (threads < 1 || threads > Limits.THREADS)) {
            throw new BadInput("threads is " + threads + ", and must be from 1 to " + Limits.THREADS);
        }
        if (options.getPrune() && !options.getWholeProject()) {
            throw new BadInput("pruning needs the whole project, to know which models are gone");
        }
    }

    private static void checkForm(ModelDefinition model) {
        Forms.name("a model's name", model.getName());
        Forms.text("the path of model " + model.getName(), model.getPath());
        Forms.relation(Names.of(model), model.getRelation());
        model.getParents().forEach(parent -> Forms.relation("a parent of " + Names.of(model), parent));
        checkSize(model, model.getSql());
        checkSize(model, model.getIncrementalSql());
    }

    private static void checkSize(ModelDefinition model, @Nullable String sql) {
        if (sql != null && Limits.tooMuchSql(sql)) {
            throw new BadInput(Names.of(model) + ": its SQL is over the limit of " + (Limits.SQL_BYTES >> 20) + " MiB");
        }
    }
}
