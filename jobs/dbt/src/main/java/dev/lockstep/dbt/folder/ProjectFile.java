package dev.lockstep.dbt.folder;

import dev.lockstep.core.model.BadInput;
import dev.lockstep.dbt.graph.Configs;
import dev.lockstep.dbt.jinja.Scope;
import dev.lockstep.dbt.jinja.Template;
import dev.lockstep.dbt.jinja.Variables;
import dev.lockstep.dbt.text.TextFile;
import dev.lockstep.dbt.text.Yaml;
import java.io.IOException;
import java.nio.file.FileSystemLoopException;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** A {@code dbt_project.yml}, and the files that it points to. */
public final class ProjectFile {
    public static final String NAME = "dbt_project.yml";

    /** The kinds of folders that a project has, each with its default. */
    public enum Folder {
        MODEL("models"),
        SEED("seeds"),
        SNAPSHOT("snapshots"),
        MACRO("macros"),
        TEST("tests"),
        ANALYSIS("analyses"),
        FUNCTION("functions"),
        /** By default, docs are sought in all the others. */
        DOCS("docs");

        private final String usual;

        Folder(String usual) {
            this.usual = usual;
        }
    }

    /** A file, with the folders between it and the one that the project names. */
    public record Found(TextFile file, List<String> folders, String stem, String extension) {
        List<String> fqn(String project, String... names) {
            List<String> fqn = new ArrayList<>(List.of(project));
            fqn.addAll(folders);
            fqn.addAll(List.of(names));
            return fqn;
        }

        boolean isYaml() {
            return extension.equals("yml") || extension.equals("yaml");
        }
    }

    private final Path root;
    private final Yaml yaml;
    private final Scope scope;

    /** {@code scope} has the variables of the command line, which are all that this file can use. */
    public ProjectFile(Path root, Scope scope) {
        this.root = root;
        this.yaml = Yaml.read(new TextFile(root.resolve(NAME), NAME));
        this.scope = scope;
    }

    public Path root() {
        return root;
    }

    public Yaml get(String key) {
        return yaml.get(key);
    }

    public String name() {
        return text("name").orElseThrow(() -> yaml.error("name is missing"));
    }

    public Optional<String> text(String key) {
        return texts(key).stream().findFirst();
    }

    /** Those of the command line win over those for this package, and those over the rest. */
    public Scope.Lookup vars(Yaml commandLine) {
        Yaml own = get("vars").get(name());
        return Variables.of(
                own.isDictionary() ? List.of(commandLine, own, get("vars")) : List.of(commandLine, get("vars")));
    }

    private Path packagesFolder() {
        return root.resolve(text("packages-install-path").orElse("dbt_packages"));
    }

    /** The installed packages. */
    public List<ProjectFile> packages() {
        if (!Files.isDirectory(packagesFolder())) {
            return List.of();
        }
        try (Stream<Path> folders = Files.list(packagesFolder())) {
            return folders.filter(folder -> Files.exists(folder.resolve(NAME)))
                    .sorted()
                    .map(folder -> new ProjectFile(folder, scope))
                    .toList();
        } catch (IOException e) {
            throw new BadInput(packagesFolder() + ": cannot be read: " + e, e);
        }
    }

    public List<Path> folders(Folder kind) {
        String key = kind.name().toLowerCase(Locale.ROOT) + "-paths";
        return (get(key).isPresent() ? texts(key) : List.of(kind.usual))
                .stream()
                        .map(folder -> root.resolve(folder).normalize())
                        .distinct()
                        .filter(Files::isDirectory)
                        .toList();
    }

    /** The files in all folders of a kind, by name, less those that editors leave behind. */
    public List<Found> files(Folder kind) {
        List<Found> found = new ArrayList<>();
        for (Path folder : folders(kind)) {
            try {
                Files.walkFileTree(
                        folder, Set.of(FileVisitOption.FOLLOW_LINKS), Integer.MAX_VALUE, new Finder(folder, found));
            } catch (IOException e) {
                throw new BadInput(folder + ": cannot be read: " + e, e);
            }
        }
        found.sort(Comparator.comparing(each -> each.file().name()));
        return found;
    }

    private List<String> texts(String key) {
        return Configs.strings(get(key).json((text, place) -> Template.value(text, place, scope)));
    }

    private final class Finder extends SimpleFileVisitor<Path> {
        private final Path top;
        private final List<Found> found;
        private final int skipped = root.toString().length() + 1;

        Finder(Path top, List<Found> found) {
            this.top = top;
            this.found = found;
        }

        /** Like dbt, it enters no linked folder below the top. */
        @Override
        public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes) {
            return folder.equals(top) || !Files.isSymbolicLink(folder)
                    ? FileVisitResult.CONTINUE
                    : FileVisitResult.SKIP_SUBTREE;
        }

        @Override
        public FileVisitResult visitFileFailed(Path file, IOException failure) throws IOException {
            return failure instanceof FileSystemLoopException
                    ? FileVisitResult.CONTINUE
                    : super.visitFileFailed(file, failure);
        }

        @Override
        public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
            String name = file.getFileName().toString();
            int dot = name.lastIndexOf('.');
            if (attributes.isRegularFile() && dot > 0 && ".#~".indexOf(name.charAt(0)) < 0) {
                List<String> folders = new ArrayList<>();
                for (int index = top.getNameCount(); index < file.getNameCount() - 1; index++) {
                    folders.add(file.getName(index).toString());
                }
                String shown = file.startsWith(root)
                        ? file.toString().substring(skipped)
                        : root.relativize(file).toString();
                found.add(new Found(
                        new TextFile(file, shown),
                        folders,
                        name.substring(0, dot),
                        name.substring(dot + 1).toLowerCase(Locale.ROOT)));
            }
            return FileVisitResult.CONTINUE;
        }
    }
}
