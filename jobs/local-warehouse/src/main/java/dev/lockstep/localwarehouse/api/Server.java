package dev.lockstep.localwarehouse.api;

import com.sun.net.httpserver.HttpServer;
import dev.lockstep.localwarehouse.api.Request.Refusal;
import dev.lockstep.localwarehouse.catalog.Catalog;
import dev.lockstep.localwarehouse.engine.Engine;
import dev.lockstep.localwarehouse.engine.Storage;
import dev.lockstep.localwarehouse.faults.Faults;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** The warehouse's HTTP server. It listens on the loopback address, and serves only those who have its token. */
public final class Server implements AutoCloseable {
    private static final long STACK_BYTES = 16L << 20;

    private interface Handler {
        void handle(Request request) throws IOException, InterruptedException;
    }

    // Spark's parser and analyzer recurse as deep as a query nests.
    private final ExecutorService threads =
            Executors.newCachedThreadPool(task -> new Thread(null, task, "local-warehouse", STACK_BYTES));
    private final HttpServer http;
    private final Access access;

    /** Port 0 takes a free one. */
    public Server(Path data, int port) throws IOException {
        System.setProperty("sun.net.httpserver.nodelay", "true");
        // A pooled connection that the server has closed would look to the driver like a lost reply.
        System.setProperty("sun.net.httpserver.idleInterval", "86400");
        System.setProperty("sun.net.httpserver.maxIdleConnections", "10000");
        access = Access.in(data);
        http = HttpServer.create(new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), port), 0);
        Engine engine = new Engine(data.resolve("scratch"));
        Catalog catalog = new Catalog(data.resolve("catalog"));
        Faults faults = new Faults();
        StatementApi statements = new StatementApi(
                catalog, engine, new Storage(data.resolve("tables"), catalog), faults, access, threads);
        serve("/", statements::handle);
        serve("/control/", new ControlApi(catalog, faults, access, statements.received)::handle);
        http.setExecutor(threads);
        http.start();
    }

    public int port() {
        return http.getAddress().getPort();
    }

    public String token() {
        return access.secret();
    }

    private void serve(String path, Handler handler) {
        http.createContext(path, exchange -> {
            Request request = new Request(exchange);
            try {
                handler.handle(request);
            } catch (Refusal refusal) {
                request.refuse(refusal);
            } catch (RuntimeException e) {
                request.refuse(new Refusal(400, "BAD_REQUEST", String.valueOf(e.getMessage())));
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            } finally {
                exchange.close();
            }
        });
    }

    @Override
    public void close() {
        http.stop(0);
        threads.shutdownNow();
    }
}
