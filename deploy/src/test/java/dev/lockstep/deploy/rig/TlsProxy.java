package dev.lockstep.deploy.rig;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.lockstep.embedded.Loopback;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLSocketFactory;

/** Puts TLS in front of a loopback server, and can hold back or drop ClickHouse's reply to a statement of a step. */
public final class TlsProxy implements AutoCloseable {
    private static final Pattern STATEMENT =
            Pattern.compile("(?:query_id=|query-id: )(lockstep-[\\w.-]+)", Pattern.CASE_INSENSITIVE);

    private final ServerSocket listener = Loopback.reserve(0);
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final AtomicLong bytes = new AtomicLong();
    private final SSLSocketFactory tls;
    private final int upstream;
    private volatile Trap trap = new Trap(0, "");

    public TlsProxy(Certificate certificate, int upstream) throws IOException, GeneralSecurityException {
        this.tls = certificate.server().getSocketFactory();
        this.upstream = upstream;
        threads.execute(this::accept);
    }

    /** One statement reaches the server, and its reply waits here. */
    public static final class Trap {
        private final int number;
        private final String text;
        private final AtomicInteger seen = new AtomicInteger();
        private final CompletableFuture<Boolean> deliver = new CompletableFuture<>();
        private volatile String statement;
        private volatile boolean answered;

        private Trap(int number, String text) {
            this.number = number;
            this.text = text;
        }

        /** How many statements with its text have come. */
        public int seen() {
            return seen.get();
        }

        /** The id of the statement, or null before it has come. */
        public String statement() {
            return statement;
        }

        public boolean answered() {
            return answered;
        }

        public void release() {
            deliver.complete(true);
        }

        /** Closes the connection without the reply. */
        public void cut() {
            deliver.complete(false);
        }

        private void spring(String id, Socket connection) {
            statement = id;
            deliver.thenAccept(delivered -> {
                if (!delivered) {
                    drop(connection);
                }
            });
        }
    }

    public int port() {
        return listener.getLocalPort();
    }

    /** How much clients have sent, after decryption. */
    public long bytes() {
        return bytes.get();
    }

    /** Catches the n-th statement from now that holds the text, or for 0 only counts them. */
    public Trap trap(int n, String text) {
        trap = new Trap(n, text);
        return trap;
    }

    @Override
    public void close() throws IOException {
        trap.cut();
        listener.close();
        threads.shutdownNow();
    }

    private void accept() {
        try {
            while (true) {
                Socket client = listener.accept();
                threads.execute(() -> relay(client));
            }
        } catch (IOException closed) {
            // The test is over.
        }
    }

    private void relay(Socket plain) {
        try (plain;
                Socket server = new Socket(Loopback.HOST, upstream);
                Socket client = tls.createSocket(plain, null, true)) {
            plain.setTcpNoDelay(true);
            server.setTcpNoDelay(true);
            AtomicReference<Trap> caught = new AtomicReference<>();
            threads.execute(() -> replies(server, client, plain, caught));
            byte[] buffer = new byte[1 << 16];
            String statement = null;
            for (int length; (length = client.getInputStream().read(buffer)) > 0; ) {
                bytes.addAndGet(length);
                String chunk = new String(buffer, 0, length, ISO_8859_1);
                if (chunk.startsWith("POST ")) {
                    Matcher id = STATEMENT.matcher(chunk);
                    statement = id.find() ? id.group(1) : null;
                }
                Trap current = trap;
                if (statement != null && chunk.contains(current.text)) {
                    if (current.seen.incrementAndGet() == current.number) {
                        caught.set(current);
                        current.spring(statement, plain);
                    }
                    statement = null;
                }
                server.getOutputStream().write(buffer, 0, length);
            }
        } catch (IOException ended) {
            // The other side sees its connection close, as it would without a proxy.
        }
    }

    private static void replies(Socket server, Socket client, Socket plain, AtomicReference<Trap> caught) {
        byte[] buffer = new byte[1 << 16];
        try (plain) {
            for (int length; (length = server.getInputStream().read(buffer)) > 0; ) {
                Trap held = caught.getAndSet(null);
                if (held != null) {
                    held.answered = true;
                    if (!held.deliver.join()) {
                        return;
                    }
                }
                client.getOutputStream().write(buffer, 0, length);
            }
        } catch (IOException ended) {
            // As in relay().
        }
    }

    private static void drop(Socket socket) {
        try {
            socket.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
