package dev.lockstep.dbt.folder;

import dev.lockstep.dbt.folder.ProjectFile.Folder;
import dev.lockstep.dbt.folder.ProjectFile.Found;
import dev.lockstep.dbt.graph.Check;
import dev.lockstep.dbt.graph.Notes;
import dev.lockstep.dbt.graph.Overrides;
import dev.lockstep.dbt.jinja.OutsideSubset;
import dev.lockstep.dbt.profile.Adapter;
import dev.lockstep.dbt.text.Place;
import dev.lockstep.dbt.text.TextFile;
import dev.lockstep.dbt.text.Yaml;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the macros, packages and settings that change what plain Jinja means. Only dbt can read such a project. */
final class Extensions {
    private static final Pattern DEFINITION = Pattern.compile(
            "\\{%[-+]?\\s*(macro|test|materialization)\\s+(\\w+)(?:\\s*,\\s*(?:adapter\\s*=\\s*['\"](\\w+))?)?");
    private static final List<String> RELIED_ON = Stream.of(
                    Overrides.RENDERING.stream(),
                    Stream.of(
                            "generate_schema_name",
                            "generate_alias_name",
                            "generate_database_name",
                            "get_where_subquery"),
                    Check.DECLARED.stream().map(test -> "test_" + test))
            .flatMap(names -> names)
            .toList();

    private Extensions() {}

    static Overrides check(ProjectFile project, Adapter adapter, Notes notes) {
        if (project.get("dispatch").isPresent()) {
            throw new OutsideSubset(project.get("dispatch").place(), "dispatch");
        }
        for (String name : List.of(".dbtignore", "catalogs.yml", "vars.yml")) {
            if (Files.exists(project.root().resolve(name))) {
                throw new OutsideSubset(Place.of(name), "this file");
            }
        }
        List<ProjectFile> installed = project.packages();
        checkPackages(project, installed, notes);
        Map<String, Place> macros = macros(project);
        macros.forEach((name, place) -> {
            if (RELIED_ON.stream().anyMatch(new Overrides(adapter, Set.of(name), Set.of())::replaces)) {
                throw new OutsideSubset(place, "a macro that overrides " + name);
            }
        });
        Set<String> packaged = new HashSet<>();
        installed.forEach(dependency -> packaged.addAll(macros(dependency).keySet()));
        return new Overrides(adapter, macros.keySet(), packaged);
    }

    private static Map<String, Place> macros(ProjectFile project) {
        Map<String, Place> macros = new HashMap<>();
        Stream.concat(project.files(Folder.MACRO).stream(), project.files(Folder.TEST).stream())
                .filter(found -> found.extension().equals("sql"))
                .forEach(found -> readMacros(found, macros));
        return macros;
    }

    private static void readMacros(Found found, Map<String, Place> macros) {
        String text = found.file().read();
        Matcher definition = DEFINITION.matcher(text);
        Place place = found.file().start();
        for (int counted = 0; definition.find(); counted = definition.start()) {
            place = place.after(text.substring(counted, definition.start()));
            String name = definition.group(2);
            String adapter = definition.group(3) == null ? "default" : definition.group(3);
            macros.put(
                    switch (definition.group(1)) {
                        case "test" -> "test_" + name;
                        case "materialization" -> "materialization_" + name + "_" + adapter;
                        default -> name;
                    },
                    place);
        }
    }

    /** A package of macros changes nothing until a model calls one. */
    private static void checkPackages(ProjectFile project, List<ProjectFile> installed, Notes notes) {
        for (String name : List.of("packages.yml", "dependencies.yml")) {
            Path file = project.root().resolve(name);
            if (Files.exists(file)) {
                List<Yaml> wanted =
                        Yaml.read(new TextFile(file, name)).get("packages").elements();
                if (wanted.size() > installed.size()) {
                    throw new OutsideSubset(wanted.get(0).place(), "a package that `dbt deps` has not installed");
                }
            }
        }
        for (ProjectFile dependency : installed) {
            if (Stream.of(Folder.MODEL, Folder.SEED, Folder.SNAPSHOT)
                    .anyMatch(kind -> !dependency.files(kind).isEmpty())) {
                throw new OutsideSubset(
                        Place.of(project.root().relativize(dependency.root()).toString()),
                        "a package with models or sources");
            }
            if (dependency.get("on-run-start").or(dependency.get("on-run-end")).isPresent()) {
                notes.leftToDbt("the hooks of packages", dependency.name());
            }
        }
    }
}
