package dev.lockstep.cli.stack;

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

    enum Request {
        /** Followed by a service's name. Replies with its address, once it is ready. */
        START,
        /** Stay when the last command has left. */
        KEEP,
        STOP,
        /** Replies whether the stack now stops. */
        LEAVE,
        /** Replies whether the job runs. */
        PING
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

    void say(String... words) throws IOException {
        for (String word : words) {
            out.writeUTF(word);
        }
        out.flush();
    }

    String hear() throws IOException {
        return in.readUTF();
    }

    void reply(Map<String, String> values) throws IOException {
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
}
