package dev.lockstep.dbt.folder;

import dev.lockstep.dbt.graph.Catalogue;
import dev.lockstep.dbt.graph.Configs;
import dev.lockstep.dbt.graph.Notes;
import dev.lockstep.dbt.graph.Resource;
import dev.lockstep.dbt.jinja.OutsideSubset;
import dev.lockstep.dbt.jinja.Scope;
import dev.lockstep.dbt.profile.Target;
import dev.lockstep.dbt.text.Yaml;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Reads the tables under {@code sources}. */
record Sources(String project, Target target, Properties properties, ConfigTree tree, Scope scope, Notes notes) {
    /** The enabled ones. The keys of the others are added to {@code disabled}. */
    List<Resource> read(Set<String> disabled) {
        List<Resource> enabled = new ArrayList<>();
        for (Properties.Entry entry : properties.list("sources")) {
            Yaml source = entry.yaml();
            if (source.get("overrides").isPresent()) {
                throw new OutsideSubset(source.get("overrides").place(), "a source that overrides another");
            }
            String name = properties.text(source.get("name"));
            String catalog = properties.text(source.get("database").or(source.get("catalog")), target.catalog());
            String schema = properties.text(source.get("schema"), name);
            for (Yaml table : source.get("tables").elements()) {
                String tableName = properties.text(table.get("name"));
                List<String> fqn = entry.found().fqn(project, name, tableName);
                MergedConfig config =
                        tree.configFor(fqn).add(source.get("config"), scope).add(table.get("config"), scope);
                List<String> tags = new ArrayList<>(config.tags());
                tags.addAll(Configs.strings(properties.render(source.get("tags"))));
                tags.addAll(Configs.strings(properties.render(table.get("tags"))));
                Resource resource = new Resource(
                        String.join(".", "source", project, name, tableName),
                        fqn,
                        tableName,
                        entry.found().file().name(),
                        "",
                        tags,
                        "",
                        target.adapter()
                                .source(name, catalog, schema, properties.text(table.get("identifier"), tableName)),
                        Map.of());
                if (config.enabled()) {
                    enabled.add(resource);
                    DeclaredTests.noteAny(table, name + "." + tableName, notes);
                } else {
                    disabled.add(Catalogue.key(resource));
                }
            }
        }
        return enabled;
    }
}
