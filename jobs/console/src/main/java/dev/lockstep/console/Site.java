package dev.lockstep.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.console.activity.Activity;
import dev.lockstep.console.pages.Address;
import dev.lockstep.console.pages.Page;
import dev.lockstep.console.pages.View;
import dev.lockstep.history.Words;
import io.javalin.Javalin;
import io.javalin.compression.CompressionStrategy;
import io.javalin.http.Context;
import io.javalin.http.ForbiddenResponse;
import io.javalin.http.HttpStatus;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.ServerSocketChannel;
import java.security.MessageDigest;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.thread.QueuedThreadPool;

/** Answers requests. Whoever lacks the token learns nothing, and sets off no work. */
final class Site {
    private static final String POLICY = "default-src 'none'; style-src 'self'; script-src 'self'; connect-src 'self';"
            + " img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

    /** A site that points its own name at this machine is refused. Any port will do, since a tunnel may change it. */
    private static final Pattern HOST = Pattern.compile("(?i)(127\\.0\\.0\\.1|localhost)(:\\d+)?");

    private static final Map<String, String> ASSETS =
            Map.of("console.css", "text/css", "console.js", "text/javascript", "icon.svg", "image/svg+xml");
    private static final int THREADS = 8;

    private final String token;
    private final Log log;
    private final Follower follower;

    Site(String token, Log log, Follower follower) {
        this.token = token;
        this.log = log;
        this.follower = follower;
    }

    /** Serves until the result is closed. */
    AutoCloseable serve(ServerSocketChannel channel) {
        Javalin server = Javalin.create(config -> {
            config.startup.showJavalinBanner = false;
            config.startup.showOldJavalinVersionWarning = false;
            config.startup.startupWatcherEnabled = false;
            config.http.compressionStrategy = CompressionStrategy.NONE;
            config.jetty.threadPool = new QueuedThreadPool(THREADS, 2);
            config.jetty.addConnector((jetty, http) -> {
                ServerConnector connector = new ServerConnector(jetty, 0, 1, new HttpConnectionFactory(http));
                try {
                    connector.open(channel);
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
                return connector;
            });
            config.routes.before(this::guard);
            config.routes.get("/*", this::answer);
        });
        return server.start()::stop;
    }

    private void guard(Context request) {
        request.header("Content-Security-Policy", POLICY)
                .header("Referrer-Policy", "no-referrer")
                .header("X-Content-Type-Options", "nosniff")
                .header("Cache-Control", "no-store");
        if (!HOST.matcher(Objects.requireNonNullElse(request.header("Host"), ""))
                .matches()) {
            throw new ForbiddenResponse("The console answers only as 127.0.0.1 or localhost.");
        }
        // In the path and not in a cookie, which a browser would also send to other users' ports on this machine.
        String given = request.path().substring(1).replaceFirst("/.*", "");
        if (!MessageDigest.isEqual(given.getBytes(UTF_8), token.getBytes(UTF_8))) {
            throw new ForbiddenResponse("Open the whole address that `lockstep up` or `lockstep console` printed.");
        }
    }

    private void answer(Context request) throws InterruptedException {
        String root = "/" + token + "/";
        if (!request.path().startsWith(root)) {
            request.redirect(root);
            return;
        }
        String path = request.path().substring(root.length());
        String type = ASSETS.get(path);
        if (type != null) {
            request.contentType(type).result(Objects.requireNonNull(Site.class.getResourceAsStream(path)));
            return;
        }
        Map<String, String> query = new HashMap<>();
        request.queryParamMap().forEach((key, values) -> query.put(key, values.isEmpty() ? "" : values.get(0)));
        follower.view((activity, warning) -> show(request, new Address(path, query), activity, warning));
    }

    private Context show(Context request, Address address, Activity activity, String warning) {
        Instant now = log.isLive() ? Instant.now() : activity.latest();
        // The bars of running work grow with the clock alone.
        String version =
                activity.records() + "-" + warning.hashCode() + (activity.isBusy() ? "-" + now.getEpochSecond() : "");
        if (version.equals(request.header("Shown-Version"))) {
            return request.status(HttpStatus.NO_CONTENT);
        }
        String options =
                log.options().stream().map(word -> " " + Words.forShell(word)).collect(Collectors.joining());
        Optional<Page> page = Page.of(new View(activity, address, now, options));
        return request.status(page.isPresent() ? HttpStatus.OK : HttpStatus.NOT_FOUND)
                .contentType("text/html; charset=utf-8")
                .result(page.orElseGet(Page::missing)
                        .render(address, log.name(), warning, version)
                        .getBytes(UTF_8));
    }
}
