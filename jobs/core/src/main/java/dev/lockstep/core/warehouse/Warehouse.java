package dev.lockstep.core.warehouse;

import dev.lockstep.core.model.BadInput;
import dev.lockstep.core.sql.Lexer;
import java.time.Duration;
import java.util.List;
import java.util.ServiceLoader;

/** A kind of warehouse. Its module registers it with {@link ServiceLoader}. */
public interface Warehouse {
    /** The {@code type} in a dbt profile. */
    String type();

    /**
     * What tells this warehouse from others of its type, such as host and port, with no credentials.
     *
     * @throws BadInput when the profile cannot be used
     */
    String address(Profile profile);

    Planner planner();

    /** Splits SQL as this warehouse does. */
    default Lexer lexer() {
        return new Lexer();
    }

    /** How often a running job looks for drift unless the profile says; zero for never, as where looking costs money. */
    default Duration driftInterval() {
        return Duration.ZERO;
    }

    /** Makes no connection yet. */
    Session open(Profile profile);

    static Warehouse of(String type) {
        List<Warehouse> known = ServiceLoader.load(Warehouse.class, Warehouse.class.getClassLoader()).stream()
                .map(ServiceLoader.Provider::get)
                .toList();
        return known.stream()
                .filter(warehouse -> warehouse.type().equals(type))
                .findFirst()
                .orElseThrow(() -> new BadInput("the warehouse type " + type + " is not supported; use one of "
                        + known.stream().map(Warehouse::type).sorted().toList()));
    }
}
