package dev.lockstep.clickhouse.sql;

import dev.lockstep.core.sql.Token;
import java.util.List;
import java.util.Set;

/**
 * A table engine.
 *
 * @param family its name without Replicated or Shared, which servers add by themselves
 * @param arguments those that do not concern replication
 */
public record Engine(String family, List<String> arguments, boolean replicated) {
    /** Engines that hand rows to views and keep none. */
    public static final Set<String> STREAMS = Set.of("Kafka", "RabbitMQ", "NATS", "S3Queue", "AzureQueue", "FileLog");

    public static Engine of(String text) {
        Code code = Code.of(text);
        String family = code.value(0).replaceFirst("^(Replicated|Shared)", "");
        boolean replicated = !family.equals(code.value(0));
        List<String> arguments = code.inside(1).split(",").stream()
                .dropWhile(argument -> replicated && argument.isKind(0, Token.Kind.STRING))
                .map(Code::text)
                .toList();
        return new Engine(family, arguments, replicated);
    }

    public boolean hasParts() {
        return family.endsWith("MergeTree");
    }

    public boolean keepsRows() {
        return !family.equals("Null") && !STREAMS.contains(family);
    }

    /** Whether a merge can make one row out of several. */
    public boolean folds() {
        return hasParts() && !family.equals("MergeTree") && !family.equals("ReplacingMergeTree");
    }

    /** Whether the row that arrived last hides the others with its key. */
    public boolean lastWins() {
        return family.equals("ReplacingMergeTree") && arguments.isEmpty();
    }

    public String plain() {
        return family + "(" + String.join(", ", arguments) + ")";
    }
}
