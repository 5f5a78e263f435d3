package dev.lockstep.deploy.rig;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lockstep.embedded.EmbeddedKafka;
import dev.lockstep.embedded.Loopback;
import dev.lockstep.pipeline.kafka.Topics;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialAlteration;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.common.utils.SecurityUtils;

/** The embedded broker behind TLS and SCRAM, with the topics, users and ACLs of {@code deploy/kafka} and no others. */
public final class SecureKafka implements AutoCloseable {
    private final Path folder;
    private final String authority;
    private final String bootstrap = address();
    private final String internal = address();
    private final Map<String, String> settings = new HashMap<>();
    private final Map<String, String> passwords = new HashMap<>();
    private EmbeddedKafka broker;

    SecureKafka(Path folder, Certificate certificate) throws Exception {
        this.folder = folder;
        authority = certificate.pem();
        String controller = address();
        String advertised = "CLIENT://" + bootstrap + ",INTERNAL://" + internal;
        settings.put("controller.quorum.voters", "1@" + controller);
        settings.put("listeners", advertised + ",CONTROLLER://" + controller);
        settings.put("advertised.listeners", advertised);
        settings.put("listener.security.protocol.map", "CLIENT:SASL_SSL,INTERNAL:PLAINTEXT,CONTROLLER:PLAINTEXT");
        settings.put("inter.broker.listener.name", "INTERNAL");
        settings.put("ssl.keystore.type", "PKCS12");
        settings.put("ssl.keystore.location", certificate.store().toString());
        settings.put("ssl.keystore.password", Certificate.PASSWORD);
        settings.put("sasl.enabled.mechanisms", "SCRAM-SHA-512");
        settings.put(
                "listener.name.client.scram-sha-512.sasl.jaas.config",
                "org.apache.kafka.common.security.scram.ScramLoginModule required;");
        settings.put("authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer");
        settings.put("super.users", "User:ANONYMOUS");
        broker = EmbeddedKafka.start(folder, settings);
        try (Admin admin = unrestricted().admin()) {
            createTopics(admin);
            createUsers(admin);
        }
    }

    public String bootstrap() {
        return bootstrap;
    }

    /** Through the broker's own listener, for the tests' checks. */
    public Topics unrestricted() {
        return new Topics(internal, Map.of(), Topics.DEFAULT_PREFIX);
    }

    /** The variables that the shipped {@code kafka.properties} reads. */
    public Map<String, String> login(String user) {
        return Map.of("KAFKA_USER", user, "KAFKA_PASSWORD", passwords.get(user), "KAFKA_CA", authority);
    }

    public Topics as(String user) {
        return as(login(user));
    }

    /** A JVM cannot set its own variables, so they are filled in here. */
    public Topics as(Map<String, String> login) {
        Map<String, String> properties =
                new HashMap<>(Topics.of(bootstrap, Shipped.KAFKA_PROPERTIES, Topics.DEFAULT_PREFIX)
                        .properties());
        login.forEach(
                (name, value) -> properties.replaceAll((key, text) -> text.replace("${env:" + name + "}", value)));
        return new Topics(bootstrap, properties, Topics.DEFAULT_PREFIX);
    }

    public void start() throws IOException {
        broker = EmbeddedKafka.start(folder, settings);
    }

    @Override
    public void close() {
        broker.close();
    }

    private static String address() throws IOException {
        return Loopback.HOST + ":" + Loopback.freePort();
    }

    private static void createTopics(Admin admin) throws Exception {
        List<NewTopic> topics = new ArrayList<>();
        for (JsonNode topic : Shipped.documents("deploy/kafka/topics.yaml")) {
            Map<String, String> config = Shipped.settings(topic.at("/spec/config"));
            config.put("min.insync.replicas", "1");
            topics.add(new NewTopic(
                            topic.at("/metadata/name").asText(),
                            topic.at("/spec/partitions").asInt(),
                            (short) 1)
                    .configs(config));
        }
        admin.createTopics(topics).all().get();
    }

    private void createUsers(Admin admin) throws Exception {
        List<UserScramCredentialAlteration> users = new ArrayList<>();
        List<AclBinding> rights = new ArrayList<>();
        for (JsonNode user : Shipped.documents("deploy/kafka/users.yaml")) {
            String name = user.at("/metadata/name").asText();
            passwords.put(name, UUID.randomUUID().toString());
            users.add(new UserScramCredentialUpsertion(
                    name, new ScramCredentialInfo(ScramMechanism.SCRAM_SHA_512, 4096), passwords.get(name)));
            for (JsonNode acl : user.at("/spec/authorization/acls")) {
                ResourcePattern resource = new ResourcePattern(
                        ResourceType.fromString(acl.at("/resource/type").asText()),
                        acl.at("/resource/name").asText(),
                        PatternType.LITERAL);
                for (String operation : Shipped.texts(acl.get("operations"))) {
                    rights.add(new AclBinding(
                            resource,
                            new AccessControlEntry(
                                    "User:" + name, "*", SecurityUtils.operation(operation), AclPermissionType.ALLOW)));
                }
            }
        }
        admin.alterUserScramCredentials(users).all().get();
        admin.createAcls(rights).all().get();
        Waiting.await("the broker to know the ACLs")
                .until(() ->
                        admin.describeAcls(AclBindingFilter.ANY).values().get().size() == rights.size());
    }
}
