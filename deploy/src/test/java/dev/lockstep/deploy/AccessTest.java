package dev.lockstep.deploy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.core.admit.Deployment;
import dev.lockstep.core.model.BadInput;
import dev.lockstep.core.model.Limits;
import dev.lockstep.core.report.Report;
import dev.lockstep.core.testing.Deployments;
import dev.lockstep.core.testing.Models;
import dev.lockstep.core.wire.Codec;
import dev.lockstep.deploy.rig.Certificate;
import dev.lockstep.deploy.rig.Search;
import dev.lockstep.deploy.rig.Site;
import dev.lockstep.events.DeploymentOutcome;
import dev.lockstep.events.DeploymentResult;
import dev.lockstep.events.LogRecord;
import dev.lockstep.events.Requester;
import dev.lockstep.pipeline.client.PipelineClient;
import dev.lockstep.pipeline.kafka.Replies;
import dev.lockstep.pipeline.kafka.Topics;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.errors.AuthorizationException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the shipped ACLs and the job keep out. The other tests of the site show that the rights given are enough. */
@ExtendWith(Site.Shared.class)
class AccessTest {
    private static final Requester REQUESTER = new Requester("tester", null, null);

    private final Site site;

    AccessTest(Site site) {
        this.site = site;
    }

    @ParameterizedTest
    @CsvSource({
        "deployer, log", "deployer, changesets", "deployer, dead-letter",
        "auditor, log", "auditor, model-config", "watcher, log",
        "watcher, model-config", "job, model-config"
    })
    void aUserCannotWriteAnothersTopic(String user, String topic) {
        assertThatThrownBy(() -> send("lockstep-" + user, "lockstep." + topic, List.of(new byte[1])))
                .isInstanceOf(AuthorizationException.class);
    }

    @Test
    void aMissingRightIsExplained() {
        try (PipelineClient auditor = new PipelineClient(site.kafka.as("lockstep-auditor"))) {
            assertThatThrownBy(() -> auditor.submit(site.target(), view("marts.v", "1"), REQUESTER))
                    .isInstanceOf(BadInput.class)
                    .hasMessageContaining("refused access");
        }
    }

    @Test
    void aWrongPasswordIsExplainedAndNotShown() {
        assertThatThrownBy(() -> new PipelineClient(deployerWith("KAFKA_PASSWORD", "mistyped")))
                .isInstanceOf(BadInput.class)
                .hasMessageContainingAll("refused the connection", "credentials")
                .hasMessageNotContaining("mistyped");
    }

    @Test
    void aBrokerThatTheAuthorityDidNotSignIsRefused(@TempDir Path folder) throws Exception {
        Topics distrustful = deployerWith(
                "KAFKA_CA", Certificate.create(folder, "ip:127.0.0.1").pem());

        assertThatThrownBy(() -> new PipelineClient(distrustful))
                .isInstanceOf(BadInput.class)
                .hasMessageContaining("SSL handshake failed");
    }

    @Test
    void aSchemaThatTheTargetDoesNotAllowIsRefused() throws Exception {
        Report report = site.await(site.submit(view("payroll.salaries", "1")));

        assertThat(report.result().getOutcome()).isEqualTo(DeploymentOutcome.REFUSED);
        assertThat(report.result().getMessage()).contains("payroll", "allowed_schemas");
        assertThat(site.clickHouse.sql("EXISTS DATABASE payroll")).isEqualTo("0");
    }

    @Test
    void forgedAndOversizedInputEndsInTheDeadLetterTopicAndNotInTheLog() throws Exception {
        Topics topics = site.kafka.unrestricted();
        int before = deadLetters().size();
        byte[] logRecord = Codec.LOG.encode(new LogRecord(
                site.target(),
                Instant.now(),
                null,
                new DeploymentResult("x", DeploymentOutcome.SUCCEEDED, Map.of(), "FORGED", List.of())));
        List<byte[]> requests = new ArrayList<>(List.of("FORGED".getBytes(UTF_8), logRecord));
        requests.add(records("swapped", "'FORGED'").get(0));
        requests.add(records("swapped", "'honest'").get(1));
        requests.add(records("partial", "'FORGED'").get(1));
        requests.addAll(records("oversized", "'FORGED" + " ".repeat(Limits.SQL_BYTES) + "'"));

        send("lockstep-watcher", topics.catalogChange(), List.of(logRecord));
        send("lockstep-deployer", topics.modelConfig(), requests);
        Report next = site.await(site.submit(view("marts.afterwards", "1")));

        assertThat(next.result().getOutcome()).isEqualTo(DeploymentOutcome.SUCCEEDED);
        assertThat(deadLetters().subList(before, before + 6))
                .anyMatch(reason -> reason.contains("not a Request"))
                .anyMatch(reason -> reason.contains("not a CatalogChange"))
                .anyMatch(reason -> reason.contains("do not match its digest"))
                .anyMatch(reason -> reason.contains("is not whole"))
                .anyMatch(reason -> reason.contains("over the limit"));
        assertThat(Search.topics(topics, List.of("FORGED")))
                .containsExactlyInAnyOrder(topics.modelConfig(), topics.catalogChange(), topics.deadLetter());
        assertThat(site.clickHouse.sql("SELECT name FROM system.tables WHERE name = 'forged'"))
                .isEmpty();
    }

    private List<String> deadLetters() {
        Topics auditor = site.kafka.as("lockstep-auditor");
        return Search.records(auditor, List.of(auditor.deadLetter())).stream()
                .map(record -> Codec.DEAD_LETTER.decode(record.value()).getReason())
                .toList();
    }

    private List<byte[]> records(String id, String value) {
        return view("marts.forged", value).records(id, site.target(), REQUESTER);
    }

    private static Deployment view(String relation, String value) {
        return Deployments.apply(
                Models.view(relation, "SELECT " + value + " AS value").build());
    }

    private Topics deployerWith(String variable, String value) {
        Map<String, String> login = new HashMap<>(site.kafka.login("lockstep-deployer"));
        login.put(variable, value);
        return site.kafka.as(login);
    }

    private void send(String user, String topic, List<byte[]> values) {
        try (Producer<byte[], byte[]> producer = site.kafka.as(user).producer()) {
            values.forEach(value -> Replies.await(producer.send(new ProducerRecord<>(topic, value))));
        }
    }
}
