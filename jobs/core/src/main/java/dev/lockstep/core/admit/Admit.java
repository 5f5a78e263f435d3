package dev.lockstep.core.admit;

import dev.lockstep.core.model.BadInput;
import dev.lockstep.core.model.Limits;
import dev.lockstep.core.model.Names;
import dev.lockstep.core.state.Judged;
import dev.lockstep.core.state.Store;
import dev.lockstep.core.state.Tables;
import dev.lockstep.core.warehouse.Profile;
import dev.lockstep.core.warehouse.Targets;
import dev.lockstep.core.wire.Codec;
import dev.lockstep.events.AdmittedModel;
import dev.lockstep.events.Approval;
import dev.lockstep.events.Cancellation;
import dev.lockstep.events.CatalogChange;
import dev.lockstep.events.DeadLetter;
import dev.lockstep.events.DeploymentAdmitted;
import dev.lockstep.events.DeploymentClosed;
import dev.lockstep.events.DeploymentModel;
import dev.lockstep.events.DeploymentOptions;
import dev.lockstep.events.LogRecord;
import dev.lockstep.events.ModelDefined;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.Origin;
import dev.lockstep.events.Refused;
import dev.lockstep.events.RelationName;
import dev.lockstep.events.Request;
import dev.lockstep.events.Verdict;
import dev.lockstep.state.LogCursor;
import dev.lockstep.state.Part;
import dev.lockstep.state.Requested;
import dev.lockstep.state.StateEntry;
import dev.lockstep.state.UsedId;
import java.nio.ByteBuffer;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;

/**
 * Judges each input record once. What it remembers of its verdicts comes from the log, through {@link #logged}, so
 * reading the input again, with or without a checkpoint, neither loses a request nor judges it twice.
 */
public final class Admit {
    private static final int DEAD_LETTER_BYTES = 1 << 20;

    private final Targets targets;
    private final InstantSource clock;
    private final Judged judged;
    private final Parts parts;
    private final Tables.Table<String, UsedId> usedIds;
    private final Tables.Table<List<Object>, Requested> requested;
    private final Tables.Table<Integer, LogCursor> cursors;

    public Admit(Targets targets, InstantSource clock, Store store, Iterable<StateEntry> entries) {
        this.targets = targets;
        this.clock = clock;
        Tables tables = new Tables(store);
        judged = new Judged(tables);
        parts = new Parts(tables);
        usedIds = tables.of(UsedId.class, UsedId::getRequest);
        requested = tables.of(Requested.class, entry -> List.of(entry.getTarget(), entry.getRelation()));
        cursors = tables.of(LogCursor.class, LogCursor::getPartition);
        tables.restore(entries);
    }

    /**
     * A record of an input topic.
     *
     * @param value in single-object encoding
     * @param sent as it stands in the topic
     */
    @SuppressWarnings("ArrayRecordComponent") // Kafka's own buffer, passed on once and never compared.
    public record Input(Origin origin, byte[] value, byte[] sent) {}

    /** What to write: the dead letters first, then the log records, whose last is the verdict. */
    public record Ruling(List<DeadLetter> deadLetters, List<LogRecord> log) {
        private static final Ruling NONE = new Ruling(List.of(), List.of());
    }

    /** The first offset of a partition of the log that may hold a verdict not yet given to {@link #logged}. */
    public long unread(int partition) {
        return cursors.get(partition).map(LogCursor::getNext).orElse(0L);
    }

    /** Takes a verdict that is in the log. All of them must have come here before the next input is judged. */
    public void logged(int partition, long offset, LogRecord record) {
        cursors.put(new LogCursor(partition, offset + 1));
        Verdict verdict = (Verdict) record.getBody();
        judged.add(verdict.getOrigin());
        // Ids are unique, so this also skips a second verdict from an admit that had been replaced.
        if (verdict.getRuling() instanceof Refused
                || verdict.getRuling() instanceof CatalogChange
                || usedIds.get(verdict.getRequest()).isPresent()) {
            return;
        }
        usedIds.put(new UsedId(verdict.getRequest()));
        if (verdict.getRuling() instanceof DeploymentAdmitted deployment) {
            for (AdmittedModel model : deployment.getModels()) {
                requested.put(new Requested(record.getTarget(), model.getRelation(), model.getDefinition()));
            }
        }
    }

    /** Judges a record of {@code lockstep.model-config}. */
    public Ruling request(Input input) {
        Request request;
        try {
            request = Codec.REQUEST.decodeForeign(input.value());
            Forms.id("a request's id", request.getId());
            if (request.getBody() instanceof DeploymentModel) {
                parts.add(new Part(request.getId(), input.origin(), clock.instant(), ByteBuffer.wrap(input.value())));
                return Ruling.NONE;
            }
        } catch (BadInput e) {
            return judge(input, "", List.of(), () -> {
                throw e;
            });
        }
        List<Part> models = request.getBody() instanceof DeploymentClosed ? parts.take(request.getId()) : List.of();
        List<DeadLetter> abandoned = new ArrayList<>();
        for (String id : parts.abandoned(clock.instant())) {
            Part first = parts.take(id).get(0);
            abandoned.add(
                    deadLetter(first.getOrigin(), bytes(first), "deployment " + id + " was not closed within an hour"));
        }
        return judge(input, request.getId(), abandoned, () -> admit(input, request, models));
    }

    /** Judges a record of {@code lockstep.catalog-change}. */
    public Ruling catalogChange(Input input) {
        return judge(input, "", List.of(), () -> {
            CatalogChange change = Codec.CATALOG_CHANGE.decodeForeign(input.value());
            profile(change.getTarget());
            Forms.relation(
                    "the change",
                    new RelationName(
                            change.getCatalog(),
                            change.getSchemaName(),
                            Objects.requireNonNullElse(change.getRelation(), "*")));
            Forms.text("changedBy", change.getChangedBy());
            return List.of(entry(change.getTarget(), new Verdict("", input.origin(), change)));
        });
    }

    private Ruling judge(Input input, String id, List<DeadLetter> earlier, Supplier<List<LogRecord>> admission) {
        if (judged.covers(input.origin())) {
            return Ruling.NONE;
        }
        try {
            return new Ruling(earlier, admission.get());
        } catch (RuntimeException | StackOverflowError e) {
            // Whatever a record does to a validator, it must not restart the job, which would only read it again.
            String reason = Limits.message(e instanceof BadInput ? String.valueOf(e.getMessage()) : e.toString());
            List<DeadLetter> letters = new ArrayList<>(earlier);
            letters.add(deadLetter(input.origin(), input.sent(), reason));
            return new Ruling(letters, List.of(entry("", new Verdict(id, input.origin(), new Refused(reason)))));
        }
    }

    private List<LogRecord> admit(Input input, Request request, List<Part> models) {
        Profile profile = profile(request.getTarget());
        profile.driftInterval(targets.warehouse(request.getTarget()));
        if (usedIds.get(request.getId()).isPresent()) {
            throw new BadInput("the request " + request.getId() + " was admitted before, so this copy changes nothing");
        }
        if (input.value().length > Limits.SQL_BYTES) {
            throw new BadInput(
                    "the request, with its project's hooks, is over the limit of " + (Limits.SQL_BYTES >> 20) + " MiB");
        }
        List<LogRecord> log = new ArrayList<>();
        Object ruling = request.getBody();
        if (ruling instanceof Approval approval) {
            Forms.id("the id to approve", approval.getSubject());
            Forms.requester(approval.getRequester());
        } else if (ruling instanceof Cancellation cancellation) {
            Forms.id("the id to cancel", cancellation.getDeployment());
            Forms.requester(cancellation.getRequester());
        } else if (ruling instanceof DeploymentClosed closing) {
            Forms.requester(closing.getRequester());
            Deployment deployment = assemble(request, closing, models, profile);
            List<AdmittedModel> admitted =
                    deployment.checked(targets.warehouse(request.getTarget()).planner());
            newDefinitions(request.getTarget(), deployment, admitted)
                    .forEach(defined -> log.add(entry(request.getTarget(), defined)));
            ruling = new DeploymentAdmitted(
                    closing.getProject(), deployment.options(), closing.getRequester(), admitted);
        }
        LogRecord verdict = entry(request.getTarget(), new Verdict(request.getId(), input.origin(), ruling));
        // The whole graph is in this one record, and one that Kafka refused would restart the job again and again.
        if (Codec.LOG.encode(verdict).length > Limits.RECORD_BYTES / 2) {
            throw new BadInput("the names of the models and their parents are over the limit of "
                    + (Limits.RECORD_BYTES >> 21) + " MiB");
        }
        log.add(verdict);
        return log;
    }

    private static Deployment assemble(Request request, DeploymentClosed closing, List<Part> parts, Profile profile) {
        List<byte[]> values = parts.stream().map(Admit::bytes).toList();
        if (values.size() != closing.getCount()) {
            throw new BadInput("deployment " + request.getId() + " is not whole: it has " + values.size()
                    + " models, and its closing record counts " + closing.getCount());
        }
        if (!Deployment.digest(values).equals(closing.getDigest())) {
            throw new BadInput("the models of deployment " + request.getId() + " do not match its digest");
        }
        List<DeploymentModel> models = new ArrayList<>();
        for (byte[] value : values) {
            Request part = Codec.REQUEST.decode(value);
            if (!part.getTarget().equals(request.getTarget())) {
                throw new BadInput("the records of deployment " + request.getId() + " name different targets");
            }
            DeploymentModel model = (DeploymentModel) part.getBody();
            if ((model.getSelected() || closing.getOptions().getPrune())
                    && !profile.allows(model.getModel().getRelation())) {
                throw new BadInput(Names.of(model.getModel()) + ": the schema "
                        + Names.of(Names.schemaOf(model.getModel().getRelation()))
                        + " is not among the target's allowed_schemas");
            }
            models.add(model);
        }
        DeploymentOptions options = DeploymentOptions.newBuilder(closing.getOptions())
                .setThreads(Objects.requireNonNullElseGet(closing.getOptions().getThreads(), profile::threads))
                .build();
        return new Deployment(closing.getProject(), options, models);
    }

    private List<ModelDefined> newDefinitions(String target, Deployment deployment, List<AdmittedModel> admitted) {
        Map<RelationName, ModelDefinition> definitions = deployment.definitions();
        return admitted.stream()
                .filter(model -> requested
                        .get(List.of(target, model.getRelation()))
                        .filter(last -> last.getDefinition().equals(model.getDefinition()))
                        .isEmpty())
                .map(model -> new ModelDefined(
                        model.getDefinition(), Objects.requireNonNull(definitions.get(model.getRelation()))))
                .toList();
    }

    private Profile profile(String target) {
        Forms.name("the target", target);
        return targets.find(target)
                .orElseThrow(() -> new BadInput("the job has no profile for the target " + target
                        + "; add one with that type and address to the job's profiles"));
    }

    private LogRecord entry(String target, Object body) {
        return new LogRecord(target, clock.instant(), null, body);
    }

    private DeadLetter deadLetter(Origin origin, byte[] value, String reason) {
        ByteBuffer kept = ByteBuffer.wrap(value, 0, Math.min(value.length, DEAD_LETTER_BYTES));
        return new DeadLetter(origin, clock.instant(), reason, kept, value.length);
    }

    private static byte[] bytes(Part part) {
        byte[] value = new byte[part.getValue().remaining()];
        part.getValue().duplicate().get(value);
        return value;
    }
}
