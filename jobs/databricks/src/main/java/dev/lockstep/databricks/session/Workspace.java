package dev.lockstep.databricks.session;

import static java.util.stream.Collectors.joining;

import dev.lockstep.core.model.Config;
import dev.lockstep.core.model.Secrets;
import dev.lockstep.core.warehouse.Profile;
import dev.lockstep.databricks.sql.Setup;
import dev.lockstep.databricks.sql.Sql;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A dbt profile, as the settings of the JDBC driver. */
public final class Workspace {
    private static final Set<String> LOOPBACK = Set.of("127.0.0.1", "localhost");
    private static final int TLS_PORT = 443;

    /** All that a SQL warehouse accepts. The driver would drop any other without a word. */
    private static final List<String> SESSION_PROPERTIES = List.of(
            "ansi_mode",
            "legacy_time_parser_policy",
            "max_file_partition_bytes",
            "read_only_external_metastore",
            "statement_timeout",
            "timezone",
            "use_cached_result");

    private final Config settings;
    private final boolean embedded;
    private final String host;
    private final int port;
    private final boolean tls;
    private final Map<String, String> tags;
    private final Secrets secrets;
    private final Properties properties = new Properties();

    public Workspace(Profile profile) {
        settings = profile.settings();
        embedded = profile.embedded();
        secrets = new Secrets(profile.secrets());
        host = embedded
                ? "127.0.0.1"
                : Sql.fold(settings.required("host").strip()).replaceAll("^https://|/+$", "");
        if (!host.matches("[a-z0-9][a-z0-9.-]*")) {
            throw settings.invalid("host", "must be a host name, such as dbc-1234.cloud.databricks.com");
        }
        port = settings.number("port", TLS_PORT);
        if (embedded && port == TLS_PORT) {
            throw settings.invalid("host", "is embedded, but no stand-in has been started for it");
        }
        tls = !LOOPBACK.contains(host) || port == TLS_PORT;
        authenticate();
        settings.text("catalog").or(() -> settings.text("database")).ifPresent(name -> set("ConnCatalog", name));
        Config session = settings.section("session_properties");
        for (String key : session.keys()) {
            if (!SESSION_PROPERTIES.contains(Sql.fold(key))) {
                throw session.invalid(key, "is not a setting of a SQL warehouse, which has " + SESSION_PROPERTIES);
            }
            set(key, session.required(key));
        }
        tags = Setup.queryTags(settings);
        path("");
    }

    /** Every SQL warehouse of a workspace works on the same tables, so the path is no part of it. */
    public String address() {
        return port == TLS_PORT ? host : host + ":" + port;
    }

    /**
     * With all four of UseThriftClient, EnableTelemetry, UseBoundedSeaApi and EnableThriftNativeMetadata set, the driver
     * fetches no feature flags. Results come inline, so it talks to no host but this one.
     */
    String url(String compute) {
        return ("jdbc:databricks://%s:%d/default;ssl=%d;httpPath=%s;UseThriftClient=0;EnableTelemetry=0;"
                        + "UseBoundedSeaApi=0;EnableThriftNativeMetadata=0;EnableQueryResultDownload=0;UserAgentEntry=Lockstep")
                .formatted(host, port, tls ? 1 : 0, path(compute));
    }

    /** Credentials go here and not in the URL, which the driver may print. */
    Properties properties(Map<String, String> modelTags) {
        Properties all = (Properties) properties.clone();
        Map<String, String> both = new TreeMap<>(tags);
        modelTags.forEach((key, value) -> both.put(key, secrets.reveal(value)));
        if (!both.isEmpty()) {
            all.setProperty(
                    "QUERY_TAGS",
                    both.entrySet().stream()
                            .map(tag -> tag.getKey() + ":" + tag.getValue().replaceAll("[\\\\,:]", "\\\\$0"))
                            .collect(joining(",")));
        }
        return all;
    }

    List<String> credentials() {
        return Stream.of("token", "client_secret", "azure_client_secret")
                .flatMap(key -> settings.text(key).stream())
                .toList();
    }

    private String path(String compute) {
        Config owner =
                compute.isEmpty() ? settings : settings.section("compute").section(compute);
        if (embedded && owner.text("http_path").isEmpty()) {
            return "/sql/1.0/warehouses/local";
        }
        String path = "/" + owner.required("http_path").strip().replaceAll("^/", "");
        if (!path.matches("/sql/1\\.0/(warehouses|endpoints)/[\\w-]+(\\?o=\\d+)?")) {
            throw owner.invalid("http_path", "must be that of a SQL warehouse, such as /sql/1.0/warehouses/1a2b3c");
        }
        return path;
    }

    /** In dbt's order: a token, a Microsoft Entra secret, a Databricks secret, the browser. */
    private void authenticate() {
        Optional<String> token = given("token");
        if (token.isPresent()) {
            set("AuthMech", "3");
            set("PWD", token.get().strip());
            return;
        }
        if (port != TLS_PORT) {
            // For OAuth the driver ignores the port, and would send the secret to whatever listens on 443.
            throw settings.invalid("token", "is missing, and a port other than 443 takes nothing else");
        }
        set("AuthMech", "11");
        if (given("azure_client_secret").isPresent()) {
            machineToMachine("azure_client_id", "azure_client_secret");
            set("AzureTenantId", settings.required("azure_tenant_id"));
        } else if (given("client_secret").isPresent()) {
            machineToMachine("client_id", "client_secret");
        } else if (given("auth_type").filter("oauth"::equals).isPresent()) {
            set("Auth_Flow", "2");
            set("OAuth2ClientId", given("client_id").orElse("dbt-databricks"));
            given("oauth_redirect_url").ifPresent(url -> set("OAuth2RedirectUrlPort", redirectPort(url)));
            List<String> scopes = settings.list("oauth_scopes");
            set("Auth_Scope", scopes.isEmpty() ? "all-apis offline_access" : String.join(" ", scopes));
            set("DisableOauthRefreshToken", "0");
            // Without a cache each connection opens a browser. The driver demands a passphrase for it, but what guards
            // the file is that only its owner can read it, as with dbt's.
            set("EnableTokenCache", "1");
            set("TokenCachePassPhrase", "lockstep");
        } else {
            throw settings.invalid(
                    "token", "is missing; give one, or client_id and client_secret, or auth_type: oauth");
        }
    }

    private void machineToMachine(String id, String secret) {
        set("Auth_Flow", "1");
        set("OAuth2ClientId", settings.required(id));
        set("OAuth2Secret", settings.required(secret));
    }

    private String redirectPort(String url) {
        if (!url.matches("http://localhost:\\d{1,5}/?")) {
            throw settings.invalid("oauth_redirect_url", "must have the form http://localhost:8020");
        }
        return String.valueOf(URI.create(url).getPort());
    }

    private Optional<String> given(String key) {
        return settings.text(key).filter(text -> !text.isBlank());
    }

    private void set(String key, String value) {
        properties.setProperty(key, value);
    }
}
