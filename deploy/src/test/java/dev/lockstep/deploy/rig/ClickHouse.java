package dev.lockstep.deploy.rig;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.embedded.EmbeddedClickHouse;
import dev.lockstep.embedded.Loopback;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;

/** The embedded ClickHouse on a port that it keeps, read without any code of Lockstep's. */
public final class ClickHouse implements AutoCloseable {
    private final Path folder;
    private EmbeddedClickHouse server;
    private HttpClient http;

    public ClickHouse(Path folder) throws IOException {
        this.folder = folder;
        start(Loopback.freePort());
    }

    public int port() {
        return server.port();
    }

    public String user() {
        return server.user();
    }

    public String password() {
        return server.password();
    }

    /** Returns tab-separated rows. */
    public String sql(String statement) throws IOException, InterruptedException {
        HttpResponse<String> reply = http.send(
                HttpRequest.newBuilder(URI.create("http://" + Loopback.HOST + ":" + port()))
                        .header("X-ClickHouse-User", user())
                        .header("X-ClickHouse-Key", password())
                        .POST(HttpRequest.BodyPublishers.ofString(statement))
                        .build(),
                HttpResponse.BodyHandlers.ofString());
        assertThat(reply.statusCode()).as(reply.body()).isEqualTo(200);
        return reply.body().strip();
    }

    public void kill() {
        server.kill();
    }

    public void start() throws IOException {
        start(port());
    }

    @Override
    public void close() {
        server.close();
    }

    private void start(int port) throws IOException {
        server = EmbeddedClickHouse.start(folder, port);
        http = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    }
}
