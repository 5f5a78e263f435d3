package dev.lockstep.dbt.compile;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.dbt.folder.ProjectFile;
import dev.lockstep.dbt.folder.ProjectFile.Folder;
import dev.lockstep.dbt.folder.ProjectFile.Found;
import dev.lockstep.dbt.manifest.Node;
import dev.lockstep.dbt.manifest.SecondPass;
import dev.lockstep.dbt.text.TextFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A project that dbt may write into and Lockstep may edit. Its files are links to the user's, and an edit replaces the
 * link. It keeps their whole paths, so that a folder such as {@code ../macros} is found too.
 */
final class ProjectCopy {
    private final Path top;
    private final ProjectFile project;
    private final Map<String, Path> packages = new HashMap<>();

    ProjectCopy(Path top, ProjectFile project) throws IOException {
        this.top = top;
        this.project = project;
        List<ProjectFile> all = new ArrayList<>(project.packages());
        all.add(project);
        for (ProjectFile each : all) {
            packages.put(each.name(), each.root());
            try (Stream<Path> entries = Files.list(each.root())) {
                for (Path file : entries.filter(Files::isRegularFile).toList()) {
                    // dbt writes to these two.
                    if (!file.endsWith(".user.yml") && !file.endsWith("package-lock.yml")) {
                        link(file);
                    }
                }
            }
            for (Folder kind : Folder.values()) {
                for (Found found : each.files(kind)) {
                    link(found.file().path());
                }
            }
        }
        addMacros();
    }

    Path root() {
        return copyOf(project.root());
    }

    void append(Node model, String text) throws IOException {
        Path original = packages.getOrDefault(model.packageName(), project.root())
                .resolve(model.path())
                .normalize();
        write(original, TextFile.at(original).read().strip() + text);
    }

    private void addMacros() throws IOException {
        String macros;
        try (InputStream resource = Objects.requireNonNull(ProjectCopy.class.getResourceAsStream("macros.sql"))) {
            macros = new String(resource.readAllBytes(), UTF_8);
        }
        Pattern own = Pattern.compile("(\\{%[-+]?\\s*macro\\s+)(is_incremental|should_full_refresh)\\b");
        for (Found found : project.files(Folder.MACRO)) {
            String text = found.extension().equals("sql") ? found.file().read() : "";
            Matcher definition = own.matcher(text);
            while (definition.find()) {
                macros = macros.replace("ORIGINAL_" + definition.group(2), SecondPass.RENAMED + definition.group(2));
                write(found.file().path(), own.matcher(text).replaceAll("$1" + SecondPass.RENAMED + "$2"));
            }
        }
        Path folder = project.folders(Folder.MACRO).stream()
                .findFirst()
                .orElse(project.root().resolve("macros"));
        write(folder.resolve(SecondPass.MACRO_FILE), macros.replace("ORIGINAL_", "dbt."));
    }

    private void link(Path original) throws IOException {
        Path copy = copyOf(original);
        if (!Files.exists(copy, LinkOption.NOFOLLOW_LINKS)) {
            Files.createDirectories(copy.getParent());
            Files.createSymbolicLink(copy, original);
        }
    }

    private void write(Path original, String text) throws IOException {
        Path copy = copyOf(original);
        Files.createDirectories(copy.getParent());
        Files.deleteIfExists(copy);
        Files.writeString(copy, text);
    }

    private Path copyOf(Path original) {
        return Path.of(top.toString(), original.normalize().toString());
    }
}
