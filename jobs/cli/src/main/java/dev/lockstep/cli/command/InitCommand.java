package dev.lockstep.cli.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.cli.show.Documents;
import dev.lockstep.cli.show.Screen;
import dev.lockstep.cli.work.Exit;
import dev.lockstep.cli.work.Workspace;
import dev.lockstep.core.model.BadInput;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "init", description = "Write a small dbt project that runs on the embedded ClickHouse.")
final class InitCommand extends Action {
    private static final List<String> FILES = List.of(
            "dbt_project.yml",
            "profiles.yml",
            "models/orders.sql",
            "models/paid_orders.sql",
            "models/daily_revenue.sql",
            "models/schema.yml");

    @Parameters(arity = "0..1", paramLabel = "FOLDER", description = "It gives the project its name. Default: .")
    Path folder = Path.of(".");

    @Override
    Exit run(Workspace workspace) throws IOException {
        Path root = folder.toAbsolutePath().normalize();
        for (String file : FILES) {
            if (Files.exists(root.resolve(file), LinkOption.NOFOLLOW_LINKS)) {
                throw new BadInput(root.resolve(file) + " exists, so nothing was written; give init a new folder");
            }
        }
        if (Files.isRegularFile(root)) {
            throw new BadInput(root + " is a file; give init a new folder");
        }
        String name = name(root);
        Files.createDirectories(root.resolve("models"));
        for (String file : FILES) {
            try (InputStream template =
                    Objects.requireNonNull(InitCommand.class.getResourceAsStream("starter/" + file))) {
                Files.writeString(
                        root.resolve(file), new String(template.readAllBytes(), UTF_8).replace("PROJECT_NAME", name));
            }
        }
        Screen screen = workspace.screen();
        if (screen.json()) {
            screen.document(Documents.object()
                    .put("project", name)
                    .put("folder", root.toString())
                    .set("files", Documents.texts(FILES)));
        } else {
            screen.print("Wrote the project " + name + " to " + root + ":");
            FILES.forEach(file -> screen.print("  " + file));
            screen.print("Next, in that folder: lockstep plan, then lockstep apply");
        }
        return Exit.DONE;
    }

    /** dbt takes letters, digits and underscores, with no digit first. */
    private static String name(Path root) {
        String name = String.valueOf(root.getFileName())
                .toLowerCase(Locale.ROOT)
                .replaceAll("[^a-z0-9]+", "_")
                .replaceAll("^[_0-9]+|_$", "");
        return name.isEmpty() ? "shop" : name;
    }
}
