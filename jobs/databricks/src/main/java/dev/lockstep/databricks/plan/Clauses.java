package dev.lockstep.databricks.plan;

import static dev.lockstep.databricks.sql.Sql.SQL;

import dev.lockstep.databricks.catalog.Memory;
import dev.lockstep.databricks.traits.Clustering;
import dev.lockstep.databricks.traits.Comment;
import dev.lockstep.databricks.traits.Property;
import dev.lockstep.databricks.traits.Target;
import dev.lockstep.databricks.traits.Trait;
import dev.lockstep.databricks.traits.Traits;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The part of a goal that CREATE ... AS can state. */
record Clauses(Job job, Target target, List<Trait> traits) {
    static Clauses of(Job job, Goal goal) {
        List<String> partitioning = job.declared().partitioning();
        if (!goal.target().columns().keySet().containsAll(partitioning)) {
            throw job.declared().invalid("partition_by names a column that its query does not give");
        }
        return new Clauses(
                job,
                goal.target(),
                goal.wanted(List.of()).stream()
                        .filter(trait -> trait instanceof Property
                                || trait instanceof Clustering
                                || (trait instanceof Comment && trait.columns().isEmpty()))
                        .toList());
    }

    /** All that stands between the relation's name and its query. */
    String sql(Memory mark, Optional<String> location) {
        StringBuilder sql = new StringBuilder(target.view() ? "" : " USING DELTA");
        List<String> partitioning = job.declared().partitioning();
        if (!partitioning.isEmpty()) {
            sql.append(" PARTITIONED BY ").append(SQL.identifiers(target.spelled(partitioning)));
        }
        Traits.only(Clustering.class, traits)
                .forEach(clustering -> sql.append(' ').append(clustering.clause()));
        location.ifPresent(path -> sql.append(" LOCATION ").append(SQL.literal(path)));
        Traits.only(Comment.class, traits)
                .forEach(comment -> sql.append(" COMMENT ").append(SQL.literal(comment.text())));
        Map<String, String> properties =
                new TreeMap<>(Map.of(Memory.PROPERTY, job.draft().text(mark)));
        Traits.only(Property.class, traits).forEach(property -> properties.put(property.key(), property.value()));
        return sql + " TBLPROPERTIES " + SQL.pairs(properties) + " AS ";
    }

    /** The traits of an existing relation that a replacement must be given again. */
    static List<Trait> carried(Job job, List<Trait> traits) {
        boolean partitioned = !job.declared().partitioning().isEmpty();
        return traits.stream()
                .filter(trait -> !(trait instanceof Property property && property.protocol()))
                .filter(trait -> !(partitioned && trait instanceof Clustering))
                .toList();
    }
}
