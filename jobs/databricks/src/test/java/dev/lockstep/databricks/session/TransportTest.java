package dev.lockstep.databricks.session;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.databricks.client.jdbc.Driver;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.lockstep.core.warehouse.Session;
import dev.lockstep.core.warehouse.WarehouseException;
import dev.lockstep.core.warehouse.WarehouseException.Kind;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The real driver against a loopback server that gives chosen HTTP answers. */
class TransportTest {
    private static final String TOKEN = "dapi-0123456789abcdef";

    private final List<String> requests = new CopyOnWriteArrayList<>();
    private HttpServer server;
    private volatile int sessionStatus = 200;
    private volatile int statementStatus = 200;

    @BeforeEach
    void start() throws IOException {
        server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        server.createContext("/", this::answer);
        server.start();
    }

    @AfterEach
    void stop() {
        server.stop(0);
    }

    @ParameterizedTest
    @CsvSource({"429, TRANSIENT", "400, TRANSIENT", "501, IN_DOUBT", "503, IN_DOUBT", "502, IN_DOUBT", "403, DENIED"})
    void aStatementIsPostedOnceAndItsSessionThenEnded(int status, Kind kind) {
        statementStatus = status;

        WarehouseException failure = failure();

        assertThat(failure.kind()).isEqualTo(kind);
        assertThat(failure.getMessage()).doesNotContain(TOKEN, "INSERT");
        assertThat(requests)
                .filteredOn(request -> request.startsWith("POST /api/2.0/sql/statements"))
                .hasSize(1);
        assertThat(requests).last().asString().startsWith("DELETE /api/2.0/sql/sessions/one");
    }

    @ParameterizedTest
    @CsvSource({"401, DENIED", "404, DENIED", "502, UNREACHABLE"})
    void aRefusedSessionIsToldFromAnUnreachableOne(int status, Kind kind) {
        sessionStatus = status;

        WarehouseException failure = failure();

        assertThat(failure.kind()).as(failure.getMessage()).isEqualTo(kind);
        assertThat(failure.getMessage()).doesNotContain(TOKEN);
    }

    @Test
    void aClientSecretIsExchangedForAToken() throws Exception {
        Workspace machine = WorkspaceTest.workspace(Map.of("client_id", "robot", "client_secret", "dose-1"));
        // The driver's own switch for tests makes it seek the token at the URL's port.
        System.setProperty("isFakeServiceTest", "true");
        try {
            Driver.getInstance()
                    .connect(WorkspaceTest.workspace(loopback()).url(""), machine.properties())
                    .close();
        } finally {
            System.clearProperty("isFakeServiceTest");
        }

        assertThat(requests)
                .contains(
                        "POST /token Basic " + Base64.getEncoder().encodeToString("robot:dose-1".getBytes(UTF_8)),
                        "POST /api/2.0/sql/warehouses/ab12/sessions Bearer granted");
    }

    private Map<String, Object> loopback() {
        return Map.of("host", "127.0.0.1", "port", server.getAddress().getPort(), "token", TOKEN);
    }

    private WarehouseException failure() {
        try (Session session = new DatabricksSession(WorkspaceTest.profile(loopback()))) {
            return catchThrowableOfType(
                    WarehouseException.class, () -> session.query("INSERT INTO t VALUES (1)", header -> {}, row -> {}));
        }
    }

    private void answer(HttpExchange exchange) throws IOException {
        String path = exchange.getRequestURI().getPath();
        requests.add(exchange.getRequestMethod() + " " + path + " "
                + exchange.getRequestHeaders().getFirst("Authorization"));
        String token = "http://127.0.0.1:" + server.getAddress().getPort() + "/token";
        if (path.endsWith("/oauth-authorization-server")) {
            reply(
                    exchange,
                    200,
                    "{\"token_endpoint\": \"%1$s\", \"authorization_endpoint\": \"%1$s\"}".formatted(token));
        } else if (path.equals("/token")) {
            reply(exchange, 200, "{\"access_token\": \"granted\", \"token_type\": \"Bearer\", \"expires_in\": 3600}");
        } else if (path.contains("/sessions")) {
            reply(exchange, sessionStatus, "{\"session_id\": \"one\"}");
        } else {
            reply(exchange, path.contains("/statements") ? statementStatus : 404, "{}");
        }
    }

    private static void reply(HttpExchange exchange, int status, String success) throws IOException {
        byte[] body = (status == 200 ? success : "{\"error_code\": \"NO\", \"message\": \"not for " + TOKEN + "\"}")
                .getBytes(UTF_8);
        try (exchange) {
            exchange.getRequestBody().readAllBytes();
            exchange.getResponseHeaders().add("Content-Type", "application/json");
            exchange.sendResponseHeaders(status, body.length);
            exchange.getResponseBody().write(body);
        }
    }
}
