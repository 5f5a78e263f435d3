package dev.lockstep.pipeline.kafka;

import dev.lockstep.core.model.BadInput;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.TimeoutException;

/** Waits for Kafka, and puts its failures into words. */
public final class Replies {
    private Replies() {}

    /** Throws the {@link KafkaException} that the future failed with. */
    public static <T> T await(Future<T> reply) {
        try {
            return reply.get();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof KafkaException failure ? failure : new KafkaException(e.getCause());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new KafkaException(e);
        }
    }

    public static BadInput explain(Topics topics, KafkaException failure) {
        Throwable cause = failure;
        while (cause.getCause() != null && !(cause instanceof AuthenticationException)) {
            cause = cause.getCause();
        }
        String problem;
        if (failure instanceof TimeoutException || cause instanceof TimeoutException) {
            problem = "does not answer; check the address, and the security settings in --kafka-config";
        } else if (cause instanceof AuthenticationException) {
            problem = "refused the connection: " + cause.getMessage();
        } else if (cause instanceof AuthorizationException) {
            problem = "refused access: " + cause.getMessage();
        } else {
            problem = "cannot be used: " + cause.getMessage();
        }
        return new BadInput("Kafka at " + topics.bootstrap() + " " + problem, failure);
    }
}
