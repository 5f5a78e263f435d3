package dev.lockstep.databricks.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.databricks.jdbc.api.impl.DatabricksConnectionContext;
import com.databricks.jdbc.api.internal.IDatabricksConnectionContext;
import com.databricks.jdbc.common.AuthFlow;
import com.databricks.jdbc.common.AuthMech;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lockstep.core.model.BadInput;
import dev.lockstep.core.model.Config;
import dev.lockstep.core.warehouse.Profile;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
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
        assertThat(workspace(Map.of("host", "embedded", "port", 9, "token", "t"))
                        .url(""))
                .contains("//127.0.0.1:9/default;ssl=0;");
    }

    @Test
    void credentialsStayOutOfTheUrlAndTelemetryIsOff() {
        Workspace workspace = workspace(Map.of("token", "dapi;ssl=0"));

        assertThat(workspace.url(""))
                .doesNotContain("dapi")
                .contains(
                        "UseThriftClient=0", "EnableTelemetry=0", "UseBoundedSeaApi=0", "EnableThriftNativeMetadata=0");
        assertThat(workspace.properties(Map.of())).containsEntry("PWD", "dapi;ssl=0");
        assertThat(workspace.address()).isEqualTo("shop.example");
    }

    @Test
    void theDriverReadsASecretAsSignInByMachine() throws SQLException {
        IDatabricksConnectionContext own =
                parsed(Map.of("auth_type", "oauth", "client_id", "id", "client_secret", "s;1"));
        IDatabricksConnectionContext entra = parsed(Map.of(
                "host",
                "adb-1.azuredatabricks.net",
                "azure_client_id",
                "id",
                "azure_client_secret",
                "s;1",
                "azure_tenant_id",
                "tenant"));

        for (IDatabricksConnectionContext context : List.of(own, entra)) {
            assertThat(context.getAuthMech()).isEqualTo(AuthMech.OAUTH);
            assertThat(context.getAuthFlow()).isEqualTo(AuthFlow.CLIENT_CREDENTIALS);
            assertThat(List.of(context.getClientId(), context.getClientSecret()))
                    .containsExactly("id", "s;1");
        }
        assertThat(own.getAzureTenantId()).isNull();
        assertThat(entra.getAzureTenantId()).isEqualTo("tenant");
    }

    @Test
    void theDriverReadsNoSecretAsSignInByBrowser() throws SQLException {
        IDatabricksConnectionContext context =
                parsed(Map.of("auth_type", "oauth", "oauth_redirect_url", "http://localhost:8050"));

        assertThat(context.getAuthMech()).isEqualTo(AuthMech.OAUTH);
        assertThat(context.getAuthFlow()).isEqualTo(AuthFlow.BROWSER_BASED_AUTHENTICATION);
        assertThat(context.getHostForOAuth()).isEqualTo("shop.example");
        assertThat(context.getClientId()).isEqualTo("dbt-databricks");
        assertThat(context.getOAuth2RedirectUrlPorts()).containsExactly(8050);
        assertThat(context.getOAuthScopesForU2M()).containsExactly("all-apis", "offline_access");
        assertThat(context.getDisableOauthRefreshToken()).isFalse();
        assertThat(context.isTokenCacheEnabled()).isTrue();
        assertThat(context.getTokenCachePassPhrase()).isNotEmpty();
    }

    /** The driver's parser, which sends nothing. */
    private static IDatabricksConnectionContext parsed(Map<String, Object> settings) throws SQLException {
        Workspace workspace = workspace(settings);
        return DatabricksConnectionContext.parse(workspace.url(""), workspace.properties(Map.of()));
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
                        "a port other than 443 takes nothing else",
                        Map.of("port", 8443, "auth_type", "oauth"),
                        "no stand-in has been started",
                        Map.of("host", "embedded", "token", "t"),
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
