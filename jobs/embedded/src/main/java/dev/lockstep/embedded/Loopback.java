package dev.lockstep.embedded;

import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;

/** The one address on which embedded servers listen. */
public final class Loopback {
    public static final String HOST = "127.0.0.1";

    private Loopback() {}

    public static InetAddress address() throws IOException {
        return InetAddress.getByAddress(new byte[] {127, 0, 0, 1});
    }

    /** A port that is free now. Another process may take it before the caller does. */
    public static int freePort() throws IOException {
        try (ServerSocket socket = reserve(0)) {
            return socket.getLocalPort();
        }
    }

    /** Takes this port, or any for 0. */
    public static ServerSocket reserve(int port) throws IOException {
        try {
            return new ServerSocket(port, 0, address());
        } catch (BindException e) {
            throw new IOException("cannot listen on " + HOST + ":" + port + ": " + e.getMessage(), e);
        }
    }
}
