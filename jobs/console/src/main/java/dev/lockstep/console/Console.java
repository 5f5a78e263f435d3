package dev.lockstep.console;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Read-only pages over a log, on 127.0.0.1. Until its first visitor it is only a port and a sleeping thread: the web
 * server is not even loaded.
 */
public final class Console implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Console.class);
    private static final String HOST = "127.0.0.1";

    private final String token = UUID.randomUUID().toString().replace("-", "");
    private final Log log;
    private final Follower follower;
    private final ServerSocketChannel channel;
    private final Selector doorbell;
    private @Nullable AutoCloseable server;

    private Console(Log log, ServerSocketChannel channel) throws IOException {
        this.log = log;
        this.channel = channel;
        follower = new Follower(log);
        doorbell = Selector.open();
        channel.configureBlocking(false).register(doorbell, SelectionKey.OP_ACCEPT);
    }

    /** Takes this port, or any for 0. Closing the console closes the log. */
    public static Console open(Log log, int port) throws IOException {
        ServerSocketChannel channel = ServerSocketChannel.open(StandardProtocolFamily.INET);
        try {
            channel.bind(new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), port));
        } catch (IOException | IllegalArgumentException e) {
            channel.close();
            throw new IOException("the console cannot listen on " + HOST + ":" + port + ": " + e.getMessage(), e);
        }
        Console console = new Console(log, channel);
        Thread porter = new Thread(console::awaitVisitor, "console");
        porter.setDaemon(true);
        porter.start();
        return console;
    }

    /** With the token, which is all that keeps other users of this machine out. */
    public String address() {
        return "http://" + HOST + ":" + channel.socket().getLocalPort() + "/" + token + "/";
    }

    /** Reads the log now, and throws if that fails. Call it before the address is given out. */
    public void readLog() throws IOException {
        follower.readOn();
    }

    @Override
    public synchronized void close() throws IOException {
        try (channel;
                follower;
                doorbell) {
            if (server != null) {
                server.close();
            }
        } catch (Exception e) {
            throw new IOException("the console did not stop in order", e);
        }
    }

    private void awaitVisitor() {
        try {
            while (doorbell.select() == 0) {
                LOG.debug("Woken with no visitor");
            }
            serve();
        } catch (ClosedSelectorException e) {
            LOG.debug("Closed before its first visitor", e);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private synchronized void serve() throws IOException {
        if (channel.isOpen()) {
            doorbell.close();
            server = new Site(token, log, follower).serve(channel);
        }
    }
}
