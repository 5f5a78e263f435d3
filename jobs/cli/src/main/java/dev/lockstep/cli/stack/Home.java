package dev.lockstep.cli.stack;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.lockstep.core.model.BadInput;
import dev.lockstep.embedded.PrivateFiles;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The folder that holds the embedded stack's data. Whether a stack runs on it is told by a file lock, which the system
 * releases however the process ends.
 */
public record Home(Path root) {
    public static final Path DEFAULT = Path.of(".lockstep");

    private static final String LOCK = "lockstep.lock";
    private static final long LEAST_FREE_BYTES = 1 << 20;

    /** Stacks that start together compete for one byte. Commands test the other, so they never cost a stack its turn. */
    private static final int ELECTED = 0;

    private static final int RUNNING = 1;

    /** The home whose stack this process is. Closing any other channel to its lock would release the lock. */
    private static volatile @Nullable Path occupied;

    public Home {
        root = root.toAbsolutePath().normalize();
    }

    /** Makes the folder, for its owner alone. */
    public Home create() throws IOException {
        if (!exists()) {
            refuseForeignFolder();
            PrivateFiles.folder(root);
            openLock().close();
        }
        if (isFull()) {
            throw new IOException(hint());
        }
        Path ignore = root.resolve(".gitignore");
        if (!Files.exists(ignore)) {
            PrivateFiles.write(ignore, "*\n");
        }
        return this;
    }

    /** Where to look for the reason that the stack has failed. On a full disk, its log cannot tell. */
    String hint() {
        return isFull() ? "the disk that holds " + root + " is full; free some space" : "see " + log();
    }

    /** Where the embedded job finds its profiles. */
    public Path targets() {
        return root.resolve("targets");
    }

    /** The client settings, with the password, for the Kafka that is running. */
    public Path kafkaSettings() {
        return root.resolve("kafka.properties");
    }

    /** How far the commands have read the log, and what they found. */
    public Path bookmark() {
        return root.resolve("bookmark");
    }

    public Path log() {
        return root.resolve("lockstep.log");
    }

    /** False until a pipeline has run here. */
    public boolean hasHistory() {
        return Files.exists(data(Service.KAFKA));
    }

    public boolean isUp() throws IOException {
        if (!exists()) {
            return false;
        }
        Path own = occupied;
        if (own != null && Files.isSameFile(own, root)) {
            return true;
        }
        // A JVM may hold only one lock on a byte, shared or not.
        synchronized (Home.class) {
            try (FileChannel lock = openLock()) {
                return lock.tryLock(RUNNING, 1, true) == null;
            }
        }
    }

    Path data(Service service) {
        return root.resolve(service.folder());
    }

    Path pid() {
        return root.resolve("lockstep.pid");
    }

    /** Holds the port and the token with which commands reach the stack. */
    Path control() {
        return root.resolve("control");
    }

    FileChannel openLock() throws IOException {
        return FileChannel.open(root.resolve(LOCK), CREATE, READ, WRITE);
    }

    /** Makes this process the home's stack for as long as the channel is open, unless another one is. */
    boolean occupy(FileChannel lock) throws IOException {
        if (lock.tryLock(ELECTED, 1, false) == null) {
            return false;
        }
        Files.deleteIfExists(control());
        lock.lock(RUNNING, 1, false);
        occupied = root;
        return true;
    }

    private boolean isFull() {
        // A file system that tells nothing gives 0 for both.
        return root.toFile().getTotalSpace() > 0 && root.toFile().getUsableSpace() < LEAST_FREE_BYTES;
    }

    private boolean exists() {
        return Files.exists(root.resolve(LOCK));
    }

    private void refuseForeignFolder() throws IOException {
        if (Files.isDirectory(root)) {
            List<String> names;
            try (Stream<Path> entries = Files.list(root)) {
                names = entries.map(entry -> entry.getFileName().toString()).toList();
            }
            if (!exists() && !names.stream().allMatch(name -> name.equals(".DS_Store") || name.equals("lost+found"))) {
                throw new BadInput(root + " holds files that are not Lockstep's; give --home a new or empty folder");
            }
        } else if (Files.isRegularFile(root)) {
            throw new BadInput(root + " is a file; give --home a new or empty folder");
        }
    }
}
