package dev.lockstep.core.admit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.core.model.Config;
import dev.lockstep.core.model.Limits;
import dev.lockstep.core.simulation.ToyWarehouse;
import dev.lockstep.core.state.Store;
import dev.lockstep.core.testing.Deployments;
import dev.lockstep.core.testing.Models;
import dev.lockstep.core.warehouse.Profile;
import dev.lockstep.core.warehouse.Targets;
import dev.lockstep.core.warehouse.Warehouse;
import dev.lockstep.events.AdmittedModel;
import dev.lockstep.events.DataTest;
import dev.lockstep.events.DeadLetter;
import dev.lockstep.events.DeploymentAdmitted;
import dev.lockstep.events.DeploymentOptions;
import dev.lockstep.events.LogRecord;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.Origin;
import dev.lockstep.events.Refused;
import dev.lockstep.events.Requester;
import dev.lockstep.events.Verdict;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class AdmitTest {
    private static final String TARGET = "toy://memory";
    private static final Requester REQUESTER = new Requester("tester", null, null);
    private static final ModelDefinition A = Models.table("s.a", "1").build();
    private static final ModelDefinition B =
            Models.table("s.b", "1").parents("s.a").build();

    private final List<DeadLetter> deadLetters = new ArrayList<>();
    private Instant now = Instant.parse("2030-01-01T00:00:00Z");
    private long offset;
    private final Admit admit = new Admit(
            new Targets() {
                @Override
                public Optional<Profile> find(String target) {
                    return Optional.of(new Profile(
                            Config.parse("profile", Map.of("threads", "5", "allowed_schemas", "[\"s\"]")), Map.of()));
                }

                @Override
                public Warehouse warehouse(String target) {
                    return new ToyWarehouse(new Random(1));
                }
            },
            () -> now,
            Store.NONE,
            List.of());

    @Test
    void interleavedDeploymentsAndResentModelsAreAssembled() {
        List<byte[]> one = records("one", B, A);
        List<byte[]> other = records("other", A);

        assertThat(send(List.of(one.get(0), other.get(0), one.get(0), one.get(1), other.get(1), one.get(2))))
                .isInstanceOfSatisfying(DeploymentAdmitted.class, admitted -> {
                    assertThat(admitted.getModels())
                            .extracting(AdmittedModel::getName)
                            .containsExactly("a", "b");
                    assertThat(admitted.getOptions().getThreads()).isEqualTo(5);
                });
        assertThat(deadLetters).isEmpty();
    }

    @Test
    void aDeploymentCountsOnlyWhenItIsWholeAndNew() {
        List<byte[]> records = records("one", A, B);
        assertRefused(records.subList(1, 3), "has 1 models, and its closing record counts 2");
        assertRefused(List.of(records.get(1), records.get(0), records.get(2)), "do not match its digest");
        assertThat(send(records)).isInstanceOf(DeploymentAdmitted.class);
        assertRefused(records, "was admitted before");
    }

    @Test
    void whatIsWrongIsNamed() {
        assertRefused(
                records("d", Models.table("s.a", "1").parents("s.b").build(), B),
                "cycle: model a -> model b -> model a");
        assertRefused(
                records(
                        "d",
                        A,
                        Models.table("s.a", "2")
                                .with(model -> model.setName("twin"))
                                .build()),
                "model a and model twin both make s.a");
        assertRefused(
                records("d", Models.table("secret.a", "1").build()),
                "secret is not among the target's allowed_schemas");
        assertRefused(
                records(
                        "d",
                        Models.table("s.a", "1".repeat(Limits.SQL_BYTES + 1)).build()),
                "over the limit of 8 MiB");
        assertRefused(
                records(
                        "d",
                        Models.table("s.a", "1").config("on_drift", "ignore").build()),
                "on_drift must be report or repair");
        assertRefused(records("d", Models.table("s." + "a".repeat(2000), "1").build()), "longer than 1024 characters");
        assertRefused(records("no spaces"), "a request's id must be");
    }

    @Test
    void nothingIsAdmittedThatKafkaWouldRefuse() {
        DeploymentOptions hooked = DeploymentOptions.newBuilder()
                .setOnRunEnd(List.of("x".repeat(Limits.SQL_BYTES)))
                .build();
        assertRefused(
                new Deployment("p", hooked, Deployments.apply(A).models()).records("d", TARGET, REQUESTER),
                "over the limit of 8 MiB");
        assertRefused(
                records(
                        "d",
                        IntStream.range(0, 25_000)
                                .mapToObj(number -> Models.table("s." + "m".repeat(1000) + number, "1")
                                        .build())
                                .toArray(ModelDefinition[]::new)),
                "over the limit of 48 MiB");
    }

    @Test
    void testsThatReferToEachOtherAreNoCycle() {
        DataTest back = DataTest.newBuilder()
                .setName("t")
                .setKind("relationships")
                .setTo(B.getRelation())
                .build();

        assertThat(send(records(
                        "d",
                        Models.table("s.a", "1")
                                .with(model -> model.setTests(List.of(back)))
                                .build(),
                        B)))
                .isInstanceOf(DeploymentAdmitted.class);
    }

    @Test
    void aDeploymentThatIsNeverClosedIsGivenUp() {
        send(records("left", A).subList(0, 1));
        now = now.plus(Duration.ofHours(2));
        send(records("next", A));

        assertThat(deadLetters)
                .extracting(DeadLetter::getReason)
                .containsExactly("deployment left was not closed within an hour");
    }

    private static List<byte[]> records(String id, ModelDefinition... models) {
        return Deployments.apply(models).records(id, TARGET, REQUESTER);
    }

    private void assertRefused(List<byte[]> records, String reason) {
        assertThat(((Refused) send(records)).getReason()).contains(reason);
        assertThat(deadLetters.get(deadLetters.size() - 1).getReason()).contains(reason);
    }

    /** Returns the last ruling. */
    private Object send(List<byte[]> values) {
        Object last = null;
        for (byte[] value : values) {
            Admit.Ruling ruling = admit.request(new Admit.Input(new Origin("t", "id", 0, offset++), value, value));
            deadLetters.addAll(ruling.deadLetters());
            for (LogRecord record : ruling.log()) {
                if (record.getBody() instanceof Verdict verdict) {
                    admit.logged(0, offset, record);
                    last = verdict.getRuling();
                }
            }
        }
        return last;
    }
}
