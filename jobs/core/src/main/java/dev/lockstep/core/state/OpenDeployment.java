package dev.lockstep.core.state;

import dev.lockstep.core.model.Names;
import dev.lockstep.events.AdmittedModel;
import dev.lockstep.events.DeploymentOptions;
import dev.lockstep.events.ModelFinished;
import dev.lockstep.events.Pruning;
import dev.lockstep.events.RelationName;
import dev.lockstep.state.Accepted;
import dev.lockstep.state.Approved;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A request that has not ended, and the work for each of its selected models. */
public final class OpenDeployment {
    public static final String START = "on-run-start";
    public static final String END = "on-run-end";

    private final Map<String, Work> hooks = new LinkedHashMap<>();
    private final Map<RelationName, AdmittedModel> models = new LinkedHashMap<>();
    private final Map<RelationName, Work> works = new LinkedHashMap<>();
    private final Map<RelationName, String> approved = new HashMap<>();
    private final Map<RelationName, List<AdmittedModel>> children = new HashMap<>();
    private final List<Long> journal = new ArrayList<>();
    private Accepted request;
    private int unfinished;
    private boolean pruned;

    OpenDeployment(Accepted request) {
        this.request = request;
        request.getDeployment().getModels().forEach(this::add);
        works.values().stream().findFirst().ifPresent(first -> {
            addHooks(START, options().getOnRunStart(), first);
            addHooks(END, options().getOnRunEnd(), first);
        });
        for (Approved approval : request.getApproved()) {
            approved.put(approval.getRelation(), approval.getTerms());
        }
    }

    public Accepted request() {
        return request;
    }

    public String id() {
        return request.getId();
    }

    public String project() {
        return request.getDeployment().getProject();
    }

    public DeploymentOptions options() {
        return request.getDeployment().getOptions();
    }

    /** Parents first. */
    public Collection<AdmittedModel> models() {
        return Collections.unmodifiableCollection(models.values());
    }

    public Optional<AdmittedModel> model(RelationName relation) {
        return Optional.ofNullable(models.get(relation));
    }

    /** The selected models that wait for this relation. */
    public List<AdmittedModel> children(RelationName relation) {
        return Collections.unmodifiableList(children.getOrDefault(relation, List.of()));
    }

    public Collection<Work> works() {
        return Collections.unmodifiableCollection(works.values());
    }

    public Optional<Work> work(RelationName relation) {
        return Optional.ofNullable(works.get(relation))
                .or(() -> hooks.values().stream()
                        .filter(work -> work.model().getRelation().equals(relation))
                        .findFirst());
    }

    /** The work of running the project's hooks, {@link #START} or {@link #END}, if it has any. */
    public Optional<Work> hooks(String moment) {
        return Optional.ofNullable(hooks.get(moment));
    }

    /** The terms that were approved for this relation. */
    public Optional<String> approved(RelationName relation) {
        return Optional.ofNullable(approved.get(relation));
    }

    public int unfinished() {
        return unfinished;
    }

    public boolean pruned() {
        return pruned;
    }

    List<Long> journal() {
        return journal;
    }

    void replace(Accepted changed) {
        request = changed;
    }

    /** False when the record changed nothing. */
    boolean apply(Subject subject, Object record, String writer) {
        if (record instanceof Pruning pruning) {
            boolean first = !pruned;
            if (first) {
                pruning.getModels().forEach(this::add);
            }
            pruned = true;
            return first;
        }
        boolean counted = Optional.ofNullable(subject.relation())
                .flatMap(this::work)
                .filter(work -> work.apply(record, writer))
                .isPresent();
        if (counted && record instanceof ModelFinished && works.containsKey(subject.relation())) {
            unfinished--;
        }
        return counted;
    }

    /** Hooks have no relation, so they go by a name that none has, in the schema whose DDL lane they use. */
    private void addHooks(String moment, List<String> statements, Work first) {
        if (!statements.isEmpty()) {
            RelationName name = Names.beside(first.model().getRelation(), "(" + moment + ")");
            hooks.put(
                    moment,
                    new Work(id(), request.getRevision(), new AdmittedModel(moment, name, moment, true, List.of())));
        }
    }

    private void add(AdmittedModel model) {
        models.put(model.getRelation(), model);
        if (model.getSelected()) {
            works.put(model.getRelation(), new Work(id(), request.getRevision(), model));
            unfinished++;
            model.getAfter()
                    .forEach(parent -> children.computeIfAbsent(parent, key -> new ArrayList<>())
                            .add(model));
        }
    }
}
