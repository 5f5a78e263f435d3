package dev.lockstep.core.execute;

import static java.util.Objects.requireNonNull;

import dev.lockstep.core.model.Hashes;
import dev.lockstep.core.model.Limits;
import dev.lockstep.core.model.Names;
import dev.lockstep.core.warehouse.Inspector;
import dev.lockstep.core.warehouse.WarehouseException;
import dev.lockstep.dispatch.Inspect;
import dev.lockstep.events.Observed;
import dev.lockstep.events.ObservedRelation;
import dev.lockstep.events.RelationName;
import dev.lockstep.events.SchemaName;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Turns an inspection into the log records that say what differs from the log. */
final class Findings {
    private static final int PART_CHARACTERS = 1 << 20;

    private Findings() {}

    static List<Observed> of(Inspect order, Inspector.Inspection inspection) {
        Map<RelationName, String> known = new LinkedHashMap<>();
        order.getKnown().forEach(basis -> known.put(basis.getRelation(), basis.getFingerprint()));
        List<Observed> parts = new ArrayList<>();
        List<ObservedRelation> changed = new ArrayList<>();
        long size = 0;
        for (ObservedRelation relation : inspection.relations()) {
            if (!Hashes.of(relation).equals(known.remove(relation.getName()))) {
                changed.add(relation);
                size += size(relation);
            }
            if (size > PART_CHARACTERS) {
                parts.add(Observed.newBuilder()
                        .setInspection(order.getInspection())
                        .setRelations(changed)
                        .setLast(false)
                        .build());
                changed = new ArrayList<>();
                size = 0;
            }
        }
        Map<Boolean, List<SchemaName>> schemas = Stream.concat(
                        order.getSchemas().stream(),
                        order.getRelations().stream().map(Names::schemaOf))
                .distinct()
                .collect(Collectors.partitioningBy(inspection.schemas()::contains));
        parts.add(Observed.newBuilder()
                .setInspection(order.getInspection())
                .setRelations(changed)
                .setGone(List.copyOf(known.keySet()))
                .setConfirmed(order.getConfirm())
                .setSchemas(requireNonNull(schemas.get(true)))
                .setMissingSchemas(requireNonNull(schemas.get(false)))
                .build());
        return parts;
    }

    static Observed refused(Inspect order, WarehouseException refusal) {
        return Observed.newBuilder()
                .setInspection(order.getInspection())
                .setError(Limits.message(refusal.getMessage()))
                .setDenied(refusal.kind() == WarehouseException.Kind.DENIED
                        || refusal.kind() == WarehouseException.Kind.UNREACHABLE)
                .build();
    }

    private static long size(ObservedRelation relation) {
        return 200L * (1 + relation.getColumns().size())
                + relation.getAttributes().values().stream()
                        .mapToLong(String::length)
                        .sum();
    }
}
