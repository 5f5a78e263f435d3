package dev.lockstep.databricks.session;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchException;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.databricks.client.jdbc.Driver;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.lockstep.core.testing.Models;
import dev.lockstep.core.warehouse.Session;
import dev.lockstep.core.warehouse.WarehouseException;
import dev.lockstep.core.warehouse.WarehouseException.Kind;
import dev.lockstep.databricks.declared.Declared;
import dev.lockstep.databricks.sql.Actions;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.Probe;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The real driver against a loopback server that gives chosen HTTP answers. */
class TransportTest {
    private static final String TOKEN = "dapi-0123456789abcdef";
    private static final String PASSWORD = "for-this-test";

    private final List<String> requests = new CopyOnWriteArrayList<>();
    private final List<String> bodies = new CopyOnWriteArrayList<>();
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
    void aModelsStatementsGoToItsOwnWarehouseWithItsTags() {
        Map<String, Object> settings = new HashMap<>(loopback());
        settings.put("compute", Map.of("big", Map.of("http_path", "/sql/1.0/warehouses/cd34")));
        settings.put("query_tags", "{\"team\": \"data\", \"job\": \"all\"}");
        statementStatus = 403;
        ModelDefinition model = Models.table("main.shop.t", "q")
                .config("databricks_compute", "big")
                .config("query_tags", "{\"job\": \"a:b\"}")
                .build();
        Probe probe = new Probe(Actions.COLUMNS, "q", Declared.of(model).setup().with(Map.of()));

        try (Session session = new DatabricksSession(WorkspaceTest.profile(settings))) {
            assertThatThrownBy(() -> session.answer(probe)).hasMessageContaining("403");
        }

        assertThat(requests)
                .anyMatch(request -> request.startsWith("POST /api/2.0/sql/warehouses/cd34/sessions"))
                .noneMatch(request -> request.contains("ab12"));
        assertThat(bodies)
                .anyMatch(body -> body.contains("job:a\\\\:b,team:data"))
                .anyMatch(body -> body.contains("DESCRIBE QUERY q"));
    }

    @Test
    void aCertificateThatIsNotTrustedOrHasAnotherNameIsNotWaitedOut(@TempDir Path folder) throws Exception {
        Path store = folder.resolve("store.p12");
        Process keytool = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "keytool")
                                .toString(),
                        "-genkeypair",
                        "-keyalg",
                        "EC",
                        "-dname",
                        "CN=other.test",
                        "-storepass",
                        PASSWORD,
                        "-keystore",
                        store.toString())
                .start();
        assertThat(keytool.waitFor()).isZero();
        KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
        keys.init(KeyStore.getInstance(store.toFile(), PASSWORD.toCharArray()), PASSWORD.toCharArray());
        SSLContext tls = SSLContext.getInstance("TLS");
        tls.init(keys.getKeyManagers(), null, null);
        HttpsServer secure = HttpsServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        secure.setHttpsConfigurator(new HttpsConfigurator(tls));
        server.stop(0);
        server = secure;
        server.createContext("/", this::answer);
        server.start();
        Workspace workspace = WorkspaceTest.workspace(loopback());
        String url = workspace.url("").replace("ssl=0", "ssl=1") + ";CheckCertRevocation=0";

        Map.of(
                        "",
                        "certification path",
                        ";SSLTrustStoreType=PKCS12;SSLTrustStorePwd=" + PASSWORD + ";SSLTrustStore=" + store,
                        "doesn't match")
                .forEach((trust, reason) -> {
                    WarehouseException failure = new Failures("host", text -> text)
                            .connecting(catchException(
                                    () -> Driver.getInstance().connect(url + trust, workspace.properties(Map.of()))));

                    assertThat(failure.kind()).as(failure.getMessage()).isEqualTo(Kind.DENIED);
                    assertThat(failure.getMessage()).contains("no TLS connection", reason);
                });
        assertThat(requests).isEmpty();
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
        bodies.add(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
        requests.add(exchange.getRequestMethod() + " " + path + " "
                + exchange.getRequestHeaders().getFirst("Authorization"));
        if (path.contains("/sessions")) {
            reply(exchange, sessionStatus, "{\"session_id\": \"one\"}");
        } else {
            reply(exchange, path.contains("/statements") ? statementStatus : 404, "{}");
        }
    }

    private static void reply(HttpExchange exchange, int status, String success) throws IOException {
        byte[] body = (status == 200 ? success : "{\"error_code\": \"NO\", \"message\": \"not for " + TOKEN + "\"}")
                .getBytes(UTF_8);
        try (exchange) {

            exchange.getResponseHeaders().add("Content-Type", "application/json");
            exchange.sendResponseHeaders(status, body.length);
            exchange.getResponseBody().write(body);
        }
    }
}
