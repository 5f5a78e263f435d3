package dev.lockstep.pipeline.lineage;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.core.model.Names;
import dev.lockstep.core.state.Work;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.ModelResult;
import dev.lockstep.events.Notice;
import dev.lockstep.events.Outcome;
import dev.lockstep.events.RelationName;
import io.openlineage.client.OpenLineage;
import io.openlineage.client.OpenLineageClient;
import io.openlineage.client.transports.ApiKeyTokenProvider;
import io.openlineage.client.transports.HttpConfig;
import io.openlineage.client.transports.HttpTransport;
import java.net.URI;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends an OpenLineage event for each finished changeset. It is a courtesy beside {@code lockstep.changesets}: a
 * receiver that is down costs its events, and never holds up a deployment.
 */
public final class LineageFeed implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(LineageFeed.class);
    private static final int BACKLOG = 100_000;

    private final OpenLineage lineage = new OpenLineage(URI.create("urn:lockstep"));
    private final ExecutorService sender = new ThreadPoolExecutor(
            0,
            1,
            1,
            TimeUnit.MINUTES,
            new LinkedBlockingQueue<>(BACKLOG),
            (task, pool) -> LOG.warn("Dropping an OpenLineage event"));
    private final OpenLineageClient client;

    private LineageFeed(String url, @Nullable String key) {
        HttpConfig config = new HttpConfig();
        config.setUrl(URI.create(url));
        if (key != null) {
            ApiKeyTokenProvider token = new ApiKeyTokenProvider();
            token.setApiKey(key);
            config.setAuth(token);
        }
        client =
                OpenLineageClient.builder().transport(new HttpTransport(config)).build();
    }

    /** Empty unless the settings name a receiver. */
    public static Optional<LineageFeed> of(Map<String, String> settings) {
        return Optional.ofNullable(settings.get("lockstep.openlineage.url"))
                .map(url -> new LineageFeed(url, settings.get("lockstep.openlineage.api.key")));
    }

    public void send(Notice notice) {
        if (notice.getBody() instanceof ModelResult result
                && result.getChangeset() != null
                && result.getOutcome() != Outcome.HELD) {
            sender.execute(() -> {
                try {
                    client.emit(event(notice, result, OpenLineage.RunEvent.EventType.START));
                    client.emit(event(notice, result, end(result.getOutcome())));
                } catch (RuntimeException e) {
                    LOG.warn(
                            "The OpenLineage receiver did not take changeset {}: {}",
                            result.getChangeset(),
                            e.toString());
                }
            });
        }
    }

    @Override
    public void close() {
        sender.shutdown();
    }

    private static OpenLineage.RunEvent.EventType end(Outcome outcome) {
        if (Work.succeeded(outcome)) {
            return OpenLineage.RunEvent.EventType.COMPLETE;
        }
        return outcome == Outcome.FAILED ? OpenLineage.RunEvent.EventType.FAIL : OpenLineage.RunEvent.EventType.ABORT;
    }

    private OpenLineage.RunEvent event(Notice notice, ModelResult result, OpenLineage.RunEvent.EventType type) {
        ModelDefinition model = notice.getDefinition();
        OpenLineage.JobFacetsBuilder facets = lineage.newJobFacetsBuilder();
        if (model != null) {
            facets.sql(lineage.newSQLJobFacetBuilder().query(model.getSql()).build());
        }
        // A notice that is sent again makes the same run.
        UUID run = UUID.nameUUIDFromBytes(notice.getId().getBytes(UTF_8));
        return lineage.newRunEventBuilder()
                .eventType(type)
                .eventTime(notice.getAt().atZone(ZoneOffset.UTC))
                .run(lineage.newRunBuilder().runId(run).build())
                .job(lineage.newJobBuilder()
                        .namespace("lockstep")
                        .name(notice.getProject() + "." + result.getModel())
                        .facets(facets.build())
                        .build())
                .inputs((model == null ? List.<RelationName>of() : model.getParents())
                        .stream()
                                .map(parent -> lineage.newInputDatasetBuilder()
                                        .namespace(notice.getTarget())
                                        .name(Names.of(parent))
                                        .build())
                                .toList())
                .outputs(List.of(lineage.newOutputDatasetBuilder()
                        .namespace(notice.getTarget())
                        .name(Names.of(result.getRelation()))
                        .build()))
                .build();
    }
}
