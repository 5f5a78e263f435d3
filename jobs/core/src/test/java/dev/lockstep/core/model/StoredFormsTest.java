package dev.lockstep.core.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.core.testing.Models;
import dev.lockstep.core.wire.Codec;
import dev.lockstep.events.DeploymentModel;
import dev.lockstep.events.Mark;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.RelationName;
import dev.lockstep.events.Request;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Marks and hashes outlive the version that wrote them, so their exact form is pinned here. */
class StoredFormsTest {
    private static final RelationName ORDERS = new RelationName("", "shop", "orders");

    @Test
    void aMarkIsOneShortLine() {
        Mark mark = new Mark(ORDERS, ORDERS, "shop", "d1", "b1", "", false, Map.of("stage", "filled"));
        String line = "lockstep:1 /shop/orders = shop d1 b1  pending stage=filled";

        assertThat(Marks.format(mark)).isEqualTo(line);
        assertThat(Marks.parse(line)).contains(mark);
    }

    @Test
    void anyTextSurvivesInAMark() {
        String odd = "a b/c='\"`\\;\n%é+";
        Mark mark = new Mark(
                new RelationName(odd, odd, odd), ORDERS, odd, odd, odd, odd, true, Map.of(odd, odd, "empty", ""));

        assertThat(Marks.format(mark)).doesNotContain("'", "\"", "`", "\\", ";", "\n");
        assertThat(Marks.parse(Marks.format(mark))).contains(mark);
    }

    @Test
    void otherTextIsNoMark() {
        assertThat(Stream.of("", "lockstep:1 is our tool and it is not done", "lockstep:1 /a/%zz = p d b p done")
                        .map(Marks::parse))
                .allMatch(Optional::isEmpty);
    }

    @Test
    void aHashIgnoresTheOrderOfMapsAndTheKindOfList() {
        ModelDefinition model = Models.table("shop.orders", "select 1")
                .config("b", 1)
                .config("a", 2)
                .build();
        ModelDefinition sent = ((DeploymentModel) Codec.REQUEST
                        .decode(Codec.REQUEST.encode(new Request("", "", new DeploymentModel(model, true))))
                        .getBody())
                .getModel();

        assertThat(Hashes.of(sent)).isEqualTo(Hashes.of(model)).isEqualTo("63c52c3ba0e38dcd");
        assertThat(Hashes.of("ab", "c")).isNotEqualTo(Hashes.of("a", "bc"));
    }

    @Test
    void secretsAreSwappedBothWays() {
        Secrets secrets = new Secrets(Map.of("SALT", "pepper", "LONG_", "pepper$1\\x", "EMPTY", ""));
        String hidden = "'" + Secrets.placeholder("SALT") + "' || '" + Secrets.placeholder("LONG_") + "'";

        assertThat(secrets.reveal(hidden)).isEqualTo("'pepper' || 'pepper$1\\x'");
        assertThat(secrets.hide(secrets.reveal(hidden))).isEqualTo(hidden);
        assertThat(secrets.reveal(Secrets.placeholder("SALT") + "_suffix" + Secrets.placeholder("SALT")))
                .isEqualTo("pepper_suffixpepper");
        assertThat(new Secrets(Map.of("ONE", "a-long-value", "TWO", "secret")).hide("a-long-value"))
                .isEqualTo(Secrets.placeholder("ONE"));
        assertThatThrownBy(() -> secrets.reveal(Secrets.placeholder("OTHER"))).hasMessageContaining("OTHER is not set");
    }
}
