package dev.lockstep.localwarehouse.api;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lockstep.localwarehouse.api.Request.Refusal;
import dev.lockstep.localwarehouse.catalog.Catalog;
import dev.lockstep.localwarehouse.catalog.Principal;
import dev.lockstep.localwarehouse.commands.Interpreter;
import dev.lockstep.localwarehouse.engine.Engine;
import dev.lockstep.localwarehouse.engine.Execution;
import dev.lockstep.localwarehouse.engine.Session;
import dev.lockstep.localwarehouse.engine.Storage;
import dev.lockstep.localwarehouse.faults.Fault;
import dev.lockstep.localwarehouse.faults.Faults;
import dev.lockstep.localwarehouse.sql.Parameters;
import dev.lockstep.localwarehouse.sql.Quote;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The Statement Execution API: sessions, and statements that any session may poll, cancel or close. */
final class StatementApi {
    private static final Pattern ROUTE = Pattern.compile(
            "(\\w+) /api/2\\.0/sql(?:/warehouses/[^/]+)?/(sessions|statements)(?:/([^/]+)(/cancel|/status)?)?");

    /** In order of arrival, since the list was last cleared. */
    final Queue<Statement> received = new ConcurrentLinkedQueue<>();

    private final Map<String, Statement> statements = new ConcurrentHashMap<>();
    private final Set<Statement> running = ConcurrentHashMap.newKeySet();
    private final Map<String, Session> sessions = new ConcurrentHashMap<>();
    private final Catalog catalog;
    private final Engine engine;
    private final Storage storage;
    private final Faults faults;
    private final Access access;
    private final Executor threads;
    private final Interpreter interpreter;

    StatementApi(Catalog catalog, Engine engine, Storage storage, Faults faults, Access access, Executor threads) {
        this.catalog = catalog;
        this.engine = engine;
        this.storage = storage;
        this.faults = faults;
        this.access = access;
        this.threads = threads;
        interpreter = new Interpreter(faults);
    }

    void handle(Request request) throws IOException, InterruptedException {
        Matcher route = ROUTE.matcher(request.route());
        if (!route.matches()) {
            throw Refusal.notFound(request.route());
        }
        Principal principal = access.admit(request);
        String id = route.group(3);
        String action = route.group(1) + " " + route.group(2) + (id == null ? "" : "/id")
                + (route.group(4) == null ? "" : route.group(4));
        switch (action) {
            case "POST sessions" -> {
                String opened = UUID.randomUUID().toString();
                sessions.put(opened, newSession(request.json()));
                request.answer(Map.of("session_id", opened));
            }
            case "DELETE sessions/id" -> {
                Session closed = sessions.remove(id);
                running.stream()
                        .filter(statement -> statement.execution.session.equals(closed))
                        .forEach(Statement::cancel);
                request.answer(Map.of());
            }
            case "POST statements" -> submit(request, principal);
            case "GET statements/id" -> request.answer(statement(id).json());
            case "GET statements/id/status" ->
                request.answer(statement(id).json().get("status"));
            case "POST statements/id/cancel" -> {
                statement(id).cancel();
                request.answer(Map.of());
            }
            case "DELETE statements/id" -> {
                statement(id).close();
                request.answer(Map.of());
            }
            default -> throw Refusal.notFound(request.route());
        }
    }

    private void submit(Request request, Principal principal) throws IOException, InterruptedException {
        JsonNode body = request.json();
        Session session = body.hasNonNull("session_id")
                ? sessions.get(body.get("session_id").asText())
                : newSession(body);
        if (session == null) {
            throw new Refusal(400, "INVALID_STATE", "Invalid SessionHandle: the session is closed.");
        }
        String sql = Parameters.bind(body.path("statement").asText(), body.path("parameters"));
        Statement statement = new Statement(new Execution(catalog, engine, storage, session, principal), sql);
        statements.put(statement.execution.id, statement);
        received.add(statement);
        running.add(statement);
        boolean unavailable = faults.take(Fault.UNAVAILABLE_AFTER_COMMIT, sql);
        boolean dropped = !unavailable && faults.take(Fault.DROPPED_REPLY, sql);
        boolean cancelled = faults.take(Fault.CANCELED_AFTER_COMMIT, sql);
        Duration wait = Duration.parse("PT" + body.path("wait_timeout").asText("10s"));
        // Taken first: an asynchronous request never gets a result in its answer, however quick the statement is.
        JsonNode accepted = statement.json();
        threads.execute(() -> {
            statement.run(interpreter, cancelled);
            running.remove(statement);
        });
        statement.await(unavailable || dropped ? Duration.ofDays(1) : wait);
        if (unavailable) {
            throw new Refusal(503, "TEMPORARILY_UNAVAILABLE", "The service is temporarily unavailable.");
        }
        if (!dropped) {
            request.answer(wait.isZero() ? accepted : statement.json());
        }
    }

    private static Session newSession(JsonNode body) {
        Session session = new Session();
        session.catalog = Quote.folded(body.path("catalog").asText(session.catalog));
        session.schema = Quote.folded(body.path("schema").asText(session.schema));
        body.path("session_confs").forEachEntry((setting, value) -> session.set(setting, value.asText()));
        return session;
    }

    private Statement statement(String id) {
        Statement statement = statements.get(id);
        if (statement == null) {
            throw Refusal.notFound("The statement " + id);
        }
        return statement;
    }
}
