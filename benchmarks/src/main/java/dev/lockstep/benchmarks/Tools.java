package dev.lockstep.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** Gives each contender a folder and a server of its own. */
record Tools(Path scratch, Optional<Path> dbt) {
    Contender lockstep(Fixture fixture) throws IOException, InterruptedException {
        return contender(Path.of(System.getProperty("lockstep.root", "."), "bin", "lockstep"), fixture);
    }

    Contender contender(Path executable, Fixture fixture) throws IOException, InterruptedException {
        return new Contender(executable, folder(), fixture);
    }

    Server server(Fixture fixture) throws IOException, InterruptedException {
        return Server.start(folder(), fixture);
    }

    private Path folder() throws IOException {
        return Files.createTempDirectory(scratch, "");
    }
}
