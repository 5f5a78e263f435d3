package dev.lockstep.examples;

import dev.lockstep.events.DeploymentClosed;
import dev.lockstep.events.DeploymentModel;
import dev.lockstep.events.DeploymentOptions;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.RelationName;
import dev.lockstep.events.Request;
import dev.lockstep.events.Requester;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.Map;
import java.util.UUID;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteBufferSerializer;

/** Deploys one view. Arguments: BOOTSTRAP TARGET SCHEMA NAME SQL. It prints the deployment's id. */
public final class DeployView {
    private static final String TOPIC = "lockstep.model-config";
    private static final int HEADER_BYTES = 10;

    private DeployView() {}

    public static void main(String[] arguments) throws Exception {
        System.out.println(
                deploy(arguments[0], arguments[1], new RelationName("", arguments[2], arguments[3]), arguments[4]));
    }

    static String deploy(String bootstrap, String target, RelationName relation, String sql) throws Exception {
        String id = UUID.randomUUID().toString();
        ModelDefinition view = ModelDefinition.newBuilder()
                .setName(relation.getName())
                .setRelation(relation)
                .setMaterialized("view")
                .setSql(sql)
                .build();
        ByteBuffer model = new Request(id, target, new DeploymentModel(view, true)).toByteBuffer();

        // The closing record vouches for the models before it, so that half a deployment never counts.
        MessageDigest digest = MessageDigest.getInstance("SHA-256");
        digest.update(model.duplicate().position(HEADER_BYTES));
        DeploymentClosed closing = new DeploymentClosed(
                "example",
                DeploymentOptions.newBuilder().build(),
                new Requester(System.getProperty("user.name", ""), null, null),
                1,
                HexFormat.of().formatHex(digest.digest()));

        try (Producer<ByteBuffer, ByteBuffer> producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", bootstrap), new ByteBufferSerializer(), new ByteBufferSerializer())) {
            producer.send(new ProducerRecord<>(TOPIC, model)).get();
            producer.send(new ProducerRecord<>(TOPIC, new Request(id, target, closing).toByteBuffer()))
                    .get();
        }
        return id;
    }
}
