package dev.lockstep.databricks.plan;

import dev.lockstep.databricks.traits.Check;
import dev.lockstep.databricks.traits.ForeignKey;
import dev.lockstep.databricks.traits.Grant;
import dev.lockstep.databricks.traits.Key;
import dev.lockstep.databricks.traits.NotNull;
import dev.lockstep.databricks.traits.Target;
import dev.lockstep.databricks.traits.Trait;
import dev.lockstep.databricks.traits.Traits;
import java.util.List;

/** The adding or removing of one trait. */
record Edit(Target target, Trait trait, boolean adds) {
    /** Each may depend on those before it, so they are added in this order and removed in the reverse. */
    private static final List<Class<? extends Trait>> LAYERS =
            List.of(NotNull.class, Check.class, Key.class, ForeignKey.class, Grant.class);

    /** Access and constraints go, protection comes, the rest goes, the rest comes, constraints and access come. */
    int rank() {
        int layer = LAYERS.indexOf(trait.getClass());
        if (layer >= 0) {
            return adds ? 3 + layer : -1 - layer;
        }
        return protects() ? 0 : adds ? 2 : 1;
    }

    boolean protects() {
        return adds && Traits.protects(trait);
    }

    /** It goes ahead of new rows and columns, which whoever loses access must not see. */
    boolean revokes() {
        return !adds && trait instanceof Grant;
    }

    boolean isKey() {
        return trait instanceof Key || trait instanceof ForeignKey;
    }

    String sql() {
        return adds ? trait.add(target) : trait.remove(target);
    }
}
