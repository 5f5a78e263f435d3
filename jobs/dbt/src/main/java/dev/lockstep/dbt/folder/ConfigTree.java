package dev.lockstep.dbt.folder;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lockstep.dbt.graph.Notes;
import dev.lockstep.dbt.jinja.Scope;
import dev.lockstep.dbt.text.Place;
import dev.lockstep.dbt.text.Yaml;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A section of {@code dbt_project.yml}, such as {@code models}, whose levels follow the folders. */
final class ConfigTree {
    private record Setting(String key, JsonNode value, Place place) {}

    private final List<Setting> settings = new ArrayList<>();
    private final Map<String, ConfigTree> levels = new HashMap<>();
    private final Place place;
    private volatile boolean used;

    ConfigTree(Yaml section, Scope scope) {
        place = section.place();
        section.entries().forEach((written, value) -> {
            String key = MergedConfig.bare(written);
            if (!written.startsWith("+") && value.isDictionary()) {
                levels.put(written, new ConfigTree(value, scope));
            } else if (written.startsWith("+") || value.isPresent()) {
                settings.add(new Setting(key, MergedConfig.render(key, value, scope), value.place()));
            }
        });
    }

    MergedConfig configFor(List<String> fqn) {
        MergedConfig config = new MergedConfig();
        ConfigTree level = this;
        for (int depth = 0; level != null; depth++) {
            level.used = true;
            level.settings.forEach(setting -> config.add(setting.key(), setting.value(), setting.place()));
            level = depth < fqn.size() ? level.levels.get(fqn.get(depth)) : null;
        }
        return config;
    }

    /** As in dbt, a dictionary without a plus is a folder, so a mistake here would otherwise do nothing in silence. */
    void reportUnused(Notes notes) {
        levels.forEach((name, level) -> {
            if (level.used) {
                level.reportUnused(notes);
            } else {
                notes.add(
                        "Ignored as in dbt, since no folder or model has the name (a setting that is a dictionary"
                                + " needs a +)",
                        name + " at " + level.place);
            }
        });
    }
}
