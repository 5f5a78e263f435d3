package dev.lockstep.databricks.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lockstep.core.model.BadInput;
import dev.lockstep.core.model.Config;
import dev.lockstep.core.warehouse.Profile;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** None of these makes a connection. */
class WorkspaceTest {
    static Workspace workspace(Map<String, Object> settings) {
        return new Workspace(profile(settings));
    }

    static Profile profile(Map<String, Object> settings) {
        Map<String, Object> all =
                new HashMap<>(Map.of("host", "https://Shop.example/", "http_path", "sql/1.0/warehouses/ab12"));
        all.putAll(settings);
        return new Profile(new Config("profile", new ObjectMapper().valueToTree(all)), Map.of());
    }

    @Test
    void onlyALoopbackHostWithAPortGoesWithoutTls() {
        assertThat(workspace(Map.of("token", "t")).url(""))
                .startsWith("jdbc:databricks://shop.example:443/default;ssl=1;");
        assertThat(workspace(Map.of("token", "t", "port", 80)).url("")).contains(":80/default;ssl=1;");
        assertThat(workspace(Map.of("token", "t", "host", "127.0.0.1")).url("")).contains("ssl=1");
        assertThat(workspace(Map.of("token", "t", "host", "127.0.0.1.example", "port", 9))
                        .url(""))
                .contains("ssl=1");
        assertThat(workspace(Map.of("host", "embedded", "port", 9)).url("")).contains("//127.0.0.1:9/default;ssl=0;");
    }

    @Test
    void credentialsStayOutOfTheUrlAndTelemetryIsOff() {
        Workspace workspace = workspace(Map.of("token", "dapi;ssl=0"));

        assertThat(workspace.url(""))
                .doesNotContain("dapi")
                .contains(
                        "UseThriftClient=0", "EnableTelemetry=0", "UseBoundedSeaApi=0", "EnableThriftNativeMetadata=0");
        assertThat(workspace.properties()).containsEntry("PWD", "dapi;ssl=0");
        assertThat(workspace.address()).isEqualTo("shop.example");
    }

    @Test
    void oauthIsByMachineWithASecretAndByBrowserWithout() {
        assertThat(workspace(Map.of("auth_type", "oauth", "client_id", "id", "client_secret", "s"))
                        .properties())
                .containsAllEntriesOf(
                        Map.of("AuthMech", "11", "Auth_Flow", "1", "OAuth2ClientId", "id", "OAuth2Secret", "s"));
        assertThat(workspace(Map.of("auth_type", "oauth", "oauth_redirect_url", "http://localhost:8050"))
                        .properties())
                .containsAllEntriesOf(
                        Map.of("Auth_Flow", "2", "OAuth2ClientId", "dbt-databricks", "OAuth2RedirectUrlPort", "8050"));
    }

    @Test
    void aModelMayNameAnotherWarehouse() {
        Workspace workspace = workspace(
                Map.of("token", "t", "compute", Map.of("big", Map.of("http_path", "/sql/1.0/warehouses/cd"))));

        assertThat(workspace.url("big")).contains("httpPath=/sql/1.0/warehouses/cd;");
        assertThatThrownBy(() -> workspace.url("small")).hasMessageContaining("compute: small: http_path is missing");
    }

    @Test
    void whatCannotWorkIsRefusedByName() {
        Map.<String, Map<String, Object>>of(
                        "token is missing",
                        Map.of(),
                        "a loopback host takes nothing else",
                        Map.of("host", "127.0.0.1", "port", 9, "auth_type", "oauth"),
                        "host must be",
                        Map.of("token", "t", "host", "http://shop.example"),
                        "http_path must be that of a SQL warehouse",
                        Map.of("token", "t", "http_path", "/sql/protocolv1/o/1/2"),
                        "spark.sql.x is not a setting",
                        Map.of("token", "t", "session_properties", Map.of("spark.sql.x", 1)))
                .forEach((cause, settings) -> assertThatThrownBy(() -> workspace(settings))
                        .isInstanceOf(BadInput.class)
                        .hasMessageContaining(cause));
    }
}
