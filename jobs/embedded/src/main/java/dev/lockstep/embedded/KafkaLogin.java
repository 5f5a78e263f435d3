package dev.lockstep.embedded;

import java.util.Map;
import java.util.UUID;

/**
 * A generated password for the embedded Kafka. Whoever can write to it can run SQL as the deployer, and loopback is open
 * to every user of the machine.
 */
public final class KafkaLogin {
    private static final String MODULE = "org.apache.kafka.common.security.plain.PlainLoginModule required";

    private final String password = UUID.randomUUID().toString();

    /** For {@link EmbeddedKafka#start(java.nio.file.Path, Map)}. It guards the controller's port too. */
    public Map<String, String> broker() {
        String accounts = login() + " user_lockstep=\"" + password + "\";";
        return Map.of(
                "listener.security.protocol.map", "PLAINTEXT:SASL_PLAINTEXT,CONTROLLER:SASL_PLAINTEXT",
                "inter.broker.listener.name", "PLAINTEXT",
                "sasl.enabled.mechanisms", "PLAIN",
                "sasl.mechanism.inter.broker.protocol", "PLAIN",
                "sasl.mechanism.controller.protocol", "PLAIN",
                "listener.name.plaintext.plain.sasl.jaas.config", accounts,
                "listener.name.controller.plain.sasl.jaas.config", accounts);
    }

    public Map<String, String> client() {
        return Map.of(
                "security.protocol", "SASL_PLAINTEXT", "sasl.mechanism", "PLAIN", "sasl.jaas.config", login() + ";");
    }

    private String login() {
        return MODULE + " username=\"lockstep\" password=\"" + password + "\"";
    }
}
