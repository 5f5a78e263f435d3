package dev.lockstep.dbt.graph;

import dev.lockstep.events.RelationName;
import java.util.List;
import java.util.Map;

/**
 * A node of dbt's graph that models can read.
 *
 * @param id dbt's unique id, such as {@code model.shop.orders}
 * @param fqn the package, the folders and the name; for a source, its own name comes before the table's
 * @param yaml the file that describes it, or empty
 * @param parents by id, each with the line of this file that names it, or 0
 */
public record Resource(
        String id,
        List<String> fqn,
        String name,
        String path,
        String yaml,
        List<String> tags,
        String materialized,
        RelationName relation,
        Map<String, Integer> parents) {
    /** model, source, seed, snapshot and so on. */
    public String type() {
        return id.substring(0, id.indexOf('.'));
    }

    public String packageName() {
        return fqn.get(0);
    }

    public boolean ephemeral() {
        return materialized.equals("ephemeral");
    }

    public boolean incremental() {
        return materialized.equals("incremental");
    }

    public Resource withParents(Map<String, Integer> found) {
        return new Resource(id, fqn, name, path, yaml, tags, materialized, relation, found);
    }
}
