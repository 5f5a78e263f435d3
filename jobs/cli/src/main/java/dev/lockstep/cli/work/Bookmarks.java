package dev.lockstep.cli.work;

import dev.lockstep.bookmark.Bookmark;
import dev.lockstep.cli.stack.Home;
import dev.lockstep.core.model.BadInput;
import dev.lockstep.core.wire.Codec;
import dev.lockstep.embedded.PrivateFiles;
import dev.lockstep.history.Present;
import dev.lockstep.pipeline.client.PipelineClient;
import java.io.IOException;
import java.nio.file.Files;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads a log from the home's bookmark, so that a command's time does not grow with the log's length. */
record Bookmarks(Home home) {
    /** Fewer records are read again faster than a bookmark is written. */
    private static final long WORTH_KEEPING = 5000;

    private static final Logger LOG = LoggerFactory.getLogger(Bookmarks.class);
    private static final Codec<Bookmark> CODEC = new Codec<>(Bookmark::getClassSchema);

    Present read(PipelineClient client) {
        Present present = catchUp(saved(), client);
        if (!present.isSound()) {
            present = catchUp(new Present(), client);
        }
        if (present.records() >= WORTH_KEEPING) {
            try {
                PrivateFiles.write(home.create().bookmark(), CODEC.encode(present.bookmark()));
            } catch (IOException | BadInput e) {
                LOG.info("No bookmark is kept", e);
            }
        }
        return present;
    }

    private Present saved() {
        try {
            return new Present(CODEC.decodeForeign(Files.readAllBytes(home.bookmark())));
        } catch (IOException | BadInput missingOrOfAnotherVersion) {
            return new Present();
        }
    }

    private static Present catchUp(Present present, PipelineClient client) {
        client.seek(present::start);
        client.readToEnd(present::accept);
        return present;
    }
}
