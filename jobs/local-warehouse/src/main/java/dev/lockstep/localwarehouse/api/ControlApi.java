package dev.lockstep.localwarehouse.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.lockstep.localwarehouse.api.Request.Refusal;
import dev.lockstep.localwarehouse.catalog.Catalog;
import dev.lockstep.localwarehouse.faults.Fault;
import dev.lockstep.localwarehouse.faults.Faults;
import dev.lockstep.localwarehouse.sql.Quote;
import java.io.IOException;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.Map;
import java.util.Queue;

/** Lets tests ask for faults and see what arrived. It takes forms and gives lines, so a client needs no JSON. */
record ControlApi(Catalog catalog, Faults faults, Access access, Queue<Statement> received) {
    void handle(Request request) throws IOException {
        access.admit(request);
        Map<String, String> form = request.form();
        String answer = "";
        switch (request.route()) {
            case "POST /control/inject" ->
                faults.inject(
                        Fault.valueOf(field(form, "fault")),
                        field(form, "pattern"),
                        Integer.parseInt(field(form, "times")));
            case "POST /control/delay" -> faults.delay(field(form, "pattern"), Duration.parse(field(form, "time")));
            case "POST /control/latency" -> faults.latency(Duration.parse(field(form, "time")));
            case "POST /control/overlapping-ddl" ->
                faults.overlappingDdlFails(Boolean.parseBoolean(field(form, "fails")));
            case "POST /control/reset" -> faults.reset();
            case "POST /control/hollow" -> catalog.hollow(schema(field(form, "schema")));
            case "POST /control/clear-statements" -> received.clear();
            case "POST /control/statements" ->
                answer = received.stream().map(ControlApi::line).collect(joining());
            default -> throw Refusal.notFound(request.route());
        }
        request.answerText(answer);
    }

    private static String line(Statement statement) {
        return statement.summary().stream()
                .map(field -> URLEncoder.encode(field, UTF_8))
                .collect(joining("\t", "", "\n"));
    }

    private static String schema(String name) {
        if (!name.matches("[^.]+\\.[^.]+")) {
            throw new IllegalArgumentException("Give the schema as catalog.schema, not as " + name + ".");
        }
        return Quote.folded(name);
    }

    private static String field(Map<String, String> form, String name) {
        String value = form.get(name);
        if (value == null) {
            throw new IllegalArgumentException("The field " + name + " is missing.");
        }
        return value;
    }
}
