package dev.lockstep.cli.stack;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.Socket;
import java.util.HashMap;
import java.util.Map;

/**
 * A command's connection to the stack. The command gives the home's token, then sends one {@link Request} at a time and
 * reads its reply. While a line is open, the stack stays.
 */
final class Line implements Closeable {
    /** The key of a reply that tells why the request failed. */
    static final String ERROR = "error";

    /** More than a command line can hold. */
    private static final int LONGEST_WORD = 8 << 20;

    enum Request {
        /** Followed by a service's name. Replies with its address, once it is ready. */
        START,
        /** Followed by a target and a hash of its profile. Replies whether the job may have that one. */
        CLAIM,
        /** Stay when the last command has left. */
        KEEP,
        STOP,
        /** Replies whether the stack now stops. */
        LEAVE,
        /** Replies whether the job runs. */
        PING,
        /** Followed by the command's setting. If the answer is true, the line is a {@link Guest}'s from then on. */
        HOST
    }

    private final Socket socket;
    private final DataInputStream in;
    private final DataOutputStream out;

    Line(Socket socket) throws IOException {
        this.socket = socket;
        socket.setTcpNoDelay(true);
        in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
        out = new DataOutputStream(new BufferedOutputStream(socket.getOutputStream()));
    }

    synchronized void say(String... words) throws IOException {
        for (String word : words) {
            write(word.getBytes(UTF_8));
        }
        out.flush();
    }

    synchronized void say(String word, byte[] bytes) throws IOException {
        write(word.getBytes(UTF_8));
        write(bytes);
        out.flush();
    }

    String hear() throws IOException {
        return new String(hearBytes(), UTF_8);
    }

    byte[] hearBytes() throws IOException {
        int length = in.readInt();
        if (length < 0 || length > LONGEST_WORD) {
            throw new IOException("the other end is not Lockstep");
        }
        byte[] bytes = new byte[length];
        in.readFully(bytes);
        return bytes;
    }

    synchronized void reply(Map<String, String> values) throws IOException {
        out.writeInt(values.size());
        for (Map.Entry<String, String> entry : values.entrySet()) {
            say(entry.getKey(), entry.getValue());
        }
        out.flush();
    }

    Map<String, String> awaitReply() throws IOException {
        Map<String, String> values = new HashMap<>();
        for (int left = in.readInt(); left > 0; left--) {
            values.put(hear(), hear());
        }
        return values;
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }

    private void write(byte[] bytes) throws IOException {
        out.writeInt(bytes.length);
        out.write(bytes);
    }
}
