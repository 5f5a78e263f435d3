package dev.lockstep.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.deploy.rig.Certificate;
import dev.lockstep.deploy.rig.ClickHouse;
import dev.lockstep.deploy.rig.Program;
import dev.lockstep.deploy.rig.Projects;
import dev.lockstep.deploy.rig.TlsProxy;
import dev.lockstep.embedded.EmbeddedDatabricks;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Both drivers speak TLS, and send nothing to a server whose certificate is not trusted or has another name. */
class WarehouseTlsTest {
    private static final String CERTIFIED = "warehouse.test";
    private static final String OTHER = "other.test";
    private static final String DISTRUST = "TLS|SSL|[Cc]ert";

    @TempDir
    Path folder;

    private Certificate certificate;

    @BeforeEach
    void certify() throws IOException {
        certificate = Certificate.create(folder, "dns:" + CERTIFIED);
        Files.writeString(folder.resolve("hosts"), "127.0.0.1 localhost " + CERTIFIED + " " + OTHER + "\n");
    }

    @Test
    void clickHouse() throws Exception {
        try (ClickHouse server = new ClickHouse(folder.resolve("server"))) {
            check(server.port(), "SELECT currentUser()", server.user(), """
                    type: clickhouse
                    secure: true
                    user: %s
                    password: %s
                    """.formatted(
                            server.user(), server.password()));
        }
    }

    @Test
    void databricks() throws Exception {
        try (EmbeddedDatabricks server = EmbeddedDatabricks.start(folder.resolve("server"))) {
            check(server.port(), "SELECT catalog_name FROM system.information_schema.schemata", "main", """
                    type: databricks
                    http_path: %s
                    token: %s
                    catalog: main
                    schema: default
                    """.formatted(
                            server.httpPath(), server.token()));
        }
    }

    private void check(int port, String query, String answer, String output) throws Exception {
        try (TlsProxy proxy = new TlsProxy(certificate, port)) {
            String profile = output + "port: " + proxy.port() + "\nhost: ";

            assertThat(sql(profile + CERTIFIED, List.of(), query).exits(2)).containsPattern(DISTRUST);
            assertThat(sql(profile + OTHER, certificate.trust(), query).exits(2))
                    .containsPattern(DISTRUST);
            assertThat(proxy.bytes()).isZero();

            assertThat(sql(profile + CERTIFIED, certificate.trust(), query).exits(0))
                    .contains(answer);
            assertThat(proxy.bytes()).isPositive();
        }
    }

    /** The JVM knows only the names in the hosts file, so it asks no name server. */
    private Program.Ended sql(String output, List<String> trust, String query) throws IOException {
        List<String> options = new ArrayList<>(trust);
        options.add("-Djdk.net.hosts.file=" + folder.resolve("hosts"));
        Path project = Projects.write(folder.resolve("project"), output, Map.of());
        return new Program(project, Map.of("LOCKSTEP_JAVA_OPTS", String.join(" ", options))).lockstep("sql", query);
    }
}
