package dev.lockstep.embedded;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;

/** The one address on which embedded servers listen. */
public final class Loopback {
    public static final String HOST = "127.0.0.1";

    private Loopback() {}

    /** A port that is free now. Another process may take it before the caller does. */
    public static int freePort() throws IOException {
        try (ServerSocket socket = reserve()) {
            return socket.getLocalPort();
        }
    }

    static ServerSocket reserve() throws IOException {
        return new ServerSocket(0, 1, InetAddress.getByAddress(new byte[] {127, 0, 0, 1}));
    }
}
