package dev.lockstep.clickhouse.session;

import dev.lockstep.core.model.Config;
import dev.lockstep.core.warehouse.Profile;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;

/** A server and how to sign in to it, from the keys of a dbt-clickhouse profile. */
public final class Endpoint {
    private static final Map<Integer, Integer> HTTP_FOR_NATIVE = Map.of(9000, 8123, 9440, 8443);
    private static final Set<String> LOOPBACK = Set.of("localhost", "127.0.0.1", "::1", "[::1]");

    private final Config config;
    private final String host;
    private final int port;
    private final boolean secure;

    private Endpoint(Profile profile) {
        config = profile.settings();
        host = profile.embedded()
                ? "127.0.0.1"
                : config.text("host").orElse("localhost").strip().toLowerCase(Locale.ROOT);
        int given = config.number("port", 0);
        secure = config.flag("secure", given == 443 || given == 8443);
        port = given != 0 ? given : secure ? 8443 : 8123;
    }

    public static Endpoint of(Profile profile) {
        Endpoint endpoint = new Endpoint(profile);
        endpoint.check();
        return endpoint;
    }

    public String address() {
        return (LOOPBACK.contains(host) ? "localhost" : host) + ":" + port;
    }

    String url() {
        boolean ipv6 = host.contains(":") && !host.startsWith("[");
        return "jdbc:clickhouse:%s://%s:%d".formatted(secure ? "https" : "http", ipv6 ? "[" + host + "]" : host, port);
    }

    String user() {
        return config.text("user").orElse("default");
    }

    String password() {
        return config.text("password").orElse("");
    }

    /** Where tables without a database are looked for. */
    String database() {
        return config.text("schema").orElse("default");
    }

    String databaseEngine() {
        return config.text("database_engine").orElse("");
    }

    int connectMillis() {
        return 1000 * Math.max(1, Math.min(3600, config.number("connect_timeout", 10)));
    }

    /** For every statement. */
    Map<String, String> settings() {
        Map<String, String> settings = new TreeMap<>();
        Config custom = config.section("custom_settings");
        custom.keys().forEach(key -> settings.put(key, custom.required(key)));
        return settings;
    }

    /**
     * For steps that write: an ALTER returns only once it has taken effect. A user with read rights alone may change no
     * setting, so reads go without these.
     */
    Map<String, String> writeSettings() {
        Map<String, String> settings = new TreeMap<>(Map.of("mutations_sync", "2", "alter_sync", "2"));
        settings.putAll(settings());
        return settings;
    }

    Properties properties() {
        Properties properties = new Properties();
        properties.setProperty("user", user());
        properties.setProperty("password", password());
        // The driver would send a statement again, and a second EXCHANGE undoes the first.
        properties.setProperty("retry", "0");
        properties.setProperty("client_name", "lockstep");
        properties.setProperty("compress", "false");
        properties.setProperty("socket_keepalive", "true");
        properties.setProperty("socket_tcp_nodelay", "true");
        properties.setProperty("connection_timeout", Integer.toString(connectMillis()));
        if (secure) {
            properties.setProperty("ssl_mode", config.flag("verify", true) ? "STRICT" : "TRUST");
            config.text("server_host_name").ifPresent(name -> properties.setProperty("ssl_socket_sni", name));
            config.text("client_cert").ifPresent(certificate -> {
                properties.setProperty("sslcert", certificate);
                properties.setProperty("ssl_key", config.text("client_cert_key").orElse(certificate));
                properties.setProperty("ssl_authentication", "true");
                properties.remove("password");
            });
        }
        return properties;
    }

    private void check() {
        if (config.text("cluster").filter(cluster -> !cluster.isBlank()).isPresent()) {
            throw config.invalid(
                    "cluster", "is not supported: Lockstep sends no ON CLUSTER. Remove it, or deploy with dbt");
        }
        if (config.flag("allow_automatic_deduplication", false)) {
            throw config.invalid(
                    "allow_automatic_deduplication",
                    "is not supported; remove it, and set replicated_deduplication_window under a model's settings");
        }
        if (HTTP_FOR_NATIVE.containsKey(port)
                || config.text("driver").filter("native"::equals).isPresent()) {
            throw config.invalid(
                    "port",
                    "and driver name the native protocol, and Lockstep speaks HTTP. Set `driver: http` and `port: %d`"
                            .formatted(HTTP_FOR_NATIVE.getOrDefault(port, secure ? 8443 : 8123)));
        }
        if (port < 1 || port > 65_535) {
            throw config.invalid("port", "must be between 1 and 65535");
        }
        if (!host.matches("[\\w.-]+|\\[?[0-9a-f]*:[0-9a-f]*:[0-9a-f:.]*]?")) {
            throw config.invalid("host", "must be a name or an address alone; the port and secure have their own keys");
        }
        settings();
        properties();
    }
}
