package dev.lockstep.localwarehouse.catalog;

import java.util.List;
import java.util.stream.Stream;

/** Who runs a statement. The identities are its name and its groups. */
public record Principal(String name, List<String> identities) {
    public static final String EVERYONE = "account users";

    /** {@code ann+finance} is the user ann, a member of the group finance. */
    public static Principal of(String text) {
        List<String> names = List.of(text.split("\\+", -1));
        return new Principal(
                names.get(0), Stream.concat(names.stream(), Stream.of(EVERYONE)).toList());
    }

    public boolean is(String identity) {
        return identities.contains(identity);
    }
}
