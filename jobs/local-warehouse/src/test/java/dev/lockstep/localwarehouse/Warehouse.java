package dev.lockstep.localwarehouse;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.localwarehouse.api.Server;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Collectors;

/** A warehouse as its clients see it: through the real driver and the control API. */
record Warehouse(int port, String token) {
    /** One for all tests, because Spark is slow to start. Each test uses schemas of its own. */
    static final Warehouse SHARED = start();

    private static final HttpClient HTTP = HttpClient.newHttpClient();

    Warehouse(Server server) {
        this(server.port(), server.token());
    }

    private static Warehouse start() {
        try {
            return new Warehouse(
                    new Server(Files.createTempDirectory(Path.of("target").toAbsolutePath(), "data"), 0));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    Connection connect(String principal) throws SQLException {
        return DriverManager.getConnection(
                "jdbc:databricks://127.0.0.1:" + port + "/default;ssl=0;AuthMech=3;PWD=" + token + "." + principal
                        + ";httpPath=/sql/1.0/warehouses/local;EnableQueryResultDownload=0"
                        + ";UseThriftClient=0;EnableTelemetry=0;UseBoundedSeaApi=0;EnableThriftNativeMetadata=0");
    }

    /** Runs the statements, and gives the last one's rows with a bar between their values. */
    static List<String> run(Connection connection, String... statements) throws SQLException {
        List<String> rows = List.of();
        for (String sql : statements) {
            try (Statement statement = connection.createStatement()) {
                rows = statement.execute(sql)
                        ? rows(statement.getResultSet())
                        : List.of(String.valueOf(statement.getUpdateCount()));
            }
        }
        return rows;
    }

    static List<String> rows(ResultSet result) throws SQLException {
        List<String> rows = new ArrayList<>();
        while (result.next()) {
            StringJoiner row = new StringJoiner("|");
            for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
                row.add(result.getString(i));
            }
            rows.add(row.toString());
        }
        return rows;
    }

    String control(String action, Map<String, Object> fields) throws IOException, InterruptedException {
        String form = fields.entrySet().stream()
                .map(field -> field.getKey() + "="
                        + URLEncoder.encode(field.getValue().toString(), UTF_8))
                .collect(Collectors.joining("&"));
        HttpResponse<String> reply = HTTP.send(
                HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/control/" + action))
                        .header("Authorization", "Bearer " + token)
                        .POST(HttpRequest.BodyPublishers.ofString(form))
                        .build(),
                HttpResponse.BodyHandlers.ofString());
        assertThat(reply.statusCode()).as(reply.body()).isEqualTo(200);
        return reply.body();
    }

    /** Each statement's id, principal, SQL, start, end, state and error. */
    List<List<String>> received() throws IOException, InterruptedException {
        return control("statements", Map.of())
                .lines()
                .map(line -> Arrays.stream(line.split("\t", -1))
                        .map(field -> URLDecoder.decode(field, UTF_8))
                        .toList())
                .toList();
    }
}
