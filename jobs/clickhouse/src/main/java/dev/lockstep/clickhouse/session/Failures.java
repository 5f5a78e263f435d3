package dev.lockstep.clickhouse.session;

import com.clickhouse.client.api.ServerException;
import dev.lockstep.core.model.Limits;
import dev.lockstep.core.warehouse.WarehouseException;
import dev.lockstep.core.warehouse.WarehouseException.Kind;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.UnknownHostException;
import java.security.cert.CertificateException;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLPeerUnverifiedException;

/** Tells what kind of failure an exception is, in words that are safe to log. */
final class Failures {
    private static final int LONGEST = 400;
    private static final Set<Integer> DENIED = Set.of(192, 193, 194, 195, 516);
    /** Refusals that come before any work: too many queries, and a replica that is behind. */
    private static final Set<Integer> TRANSIENT = Set.of(202, 517);
    /** The server itself does not know whether the statement took effect. */
    private static final Set<Integer> IN_DOUBT = Set.of(319, 999);

    /** Errors that speak only of the statement and the catalog. Any other may quote a row. */
    private static final Pattern ABOUT_THE_STATEMENT = Pattern.compile("""
            UNKNOWN_(IDENTIFIER|TABLE|DATABASE|FUNCTION|AGGREGATE_FUNCTION|TYPE|STORAGE|SETTING|CODEC|ROLE|USER)\
            |SYNTAX_ERROR|ILLEGAL_(TYPE_OF_\\w+|AGGREGATION|FINAL|PREWHERE|COLUMN)|NOT_AN_AGGREGATE|NO_COMMON_TYPE\
            |NUMBER_OF_\\w+|NO_SUCH_COLUMN_IN_TABLE|THERE_IS_NO_COLUMN|AMBIGUOUS_\\w+|DUPLICATE_COLUMN|INCORRECT_QUERY\
            |MULTIPLE_EXPRESSIONS_FOR_ALIAS|CYCLIC_ALIASES|\\w+_ALREADY_EXISTS|ACCESS_\\w+|READONLY|INCOMPATIBLE_COLUMNS\
            |QUERY_IS_NOT_SUPPORTED_\\w+|NOT_IMPLEMENTED|UNSUPPORTED_METHOD|SUPPORT_IS_DISABLED|MEMORY_LIMIT_EXCEEDED\
            |TIMEOUT_EXCEEDED|TOO_MANY_(PARTS|SIMULTANEOUS_QUERIES)|QUERY_WAS_CANCELLED|INVALID_JOIN_ON_EXPRESSION\
            |ALTER_OF_COLUMN_IS_FORBIDDEN|BAD_TTL_EXPRESSION|HAVE_DEPENDENT_OBJECTS|NOT_ENOUGH_SPACE\
            |TABLE_SIZE_EXCEEDS_MAX_DROP_SIZE_LIMIT|INCORRECT_DICTIONARY_DEFINITION|UNKNOWN_ELEMENT_IN_CONFIG""");

    private static final Set<String> COMMON_WORDS = Set.of("""
            a an the of to in on for from by as at with without is are be was not no non cannot can must should \
            does doesn t do has have only and or but because parse parsing read convert converting cast string \
            value values type types column columns table tables view key function argument arguments passed zero \
            division null nullable element enum unknown unexpected expected invalid illegal wrong too large many \
            big short long overflow decimal date datetime input engine storage support supported setting sorting \
            primary partition prefix contains expression order refresh failed refreshable materialized target \
            already another source destination different structure same empty exception happened during \
            execution mutation""".split(" ", -1));

    private static final Pattern NAME = Pattern.compile("\\(([A-Z][A-Z0-9_]+)\\)(?= \\(version|\\s*$)");
    private static final Pattern PREAMBLE = Pattern.compile("^.*?DB::\\w*Exception: ", Pattern.DOTALL);
    /** Where the cause ends, and the query, in which subqueries may have become values, begins. */
    private static final Pattern CONTEXT = Pattern.compile(
            "[.:,]? ([Ii]n scope |[Ww]hile (executing|processing|pushing)|In query|Expected one of|Stack trace)"
                    + ".*?(?=\\. Maybe you meant|$)",
            Pattern.DOTALL);

    private final String address;
    private final UnaryOperator<String> hide;

    Failures(String address, UnaryOperator<String> hide) {
        this.address = address;
        this.hide = hide;
    }

    /** {@code sql} is the statement that was sent, or empty if the failure came before any. */
    WarehouseException of(Throwable failure, String sql) {
        Throwable root = failure;
        boolean connected = !sql.isEmpty();
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof ServerException server && server.getCode() > 0) {
                return refusal(server, sql);
            }
            if (cause instanceof CertificateException || cause instanceof SSLPeerUnverifiedException) {
                return new WarehouseException(
                        Kind.DENIED,
                        "no TLS connection to " + address
                                + ": its certificate is not trusted or names another host; add it to Java's trust store, or set verify: false");
            }
            connected &= !(cause instanceof ConnectException
                    || cause instanceof UnknownHostException
                    || cause instanceof NoRouteToHostException
                    || cause instanceof SSLHandshakeException);
            root = cause;
        }
        // The driver's own message may hold part of a reply.
        String cause = root.getClass().getSimpleName();
        return connected
                ? new WarehouseException(
                        Kind.IN_DOUBT, "the reply of ClickHouse at %s was lost (%s)".formatted(address, cause))
                : new WarehouseException(
                        Kind.UNREACHABLE,
                        "cannot reach ClickHouse at %s (%s); check host, port and secure in the profile"
                                .formatted(address, cause));
    }

    static WarehouseException interrupted() {
        Thread.currentThread().interrupt();
        return new WarehouseException(Kind.IN_DOUBT, "the wait for ClickHouse was interrupted");
    }

    /** The name that ends a server's error, such as UNKNOWN_TABLE. */
    static String name(String error) {
        return NAME.matcher(error)
                .results()
                .reduce((first, last) -> last)
                .map(last -> last.group(1))
                .orElse("ERROR");
    }

    private WarehouseException refusal(ServerException server, String sql) {
        int code = server.getCode();
        if (DENIED.contains(code)) {
            return new WarehouseException(
                    Kind.DENIED, "ClickHouse at " + address + " refused the user or the password of the profile");
        }
        Kind kind = TRANSIENT.contains(code) ? Kind.TRANSIENT : IN_DOUBT.contains(code) ? Kind.IN_DOUBT : Kind.REJECTED;
        return new WarehouseException(kind, describe(String.valueOf(server.getMessage()), sql));
    }

    String describe(String error, String sql) {
        String name = name(error);
        String text = PREAMBLE.matcher(hide.apply(error)).replaceFirst("");
        int end = text.lastIndexOf("(" + name + ")");
        text = CONTEXT.matcher(end < 0 ? text : text.substring(0, end)).replaceFirst("");
        if (name.equals("SYNTAX_ERROR") && !text.startsWith("Syntax error")) {
            text = "";
        } else if (name.equals("VIOLATED_CONSTRAINT")) {
            text = text.replaceFirst("(?s) for table .*", " is violated");
        } else if (!ABOUT_THE_STATEMENT.matcher(name).matches()) {
            text = withoutValues(text, sql);
        }
        text = text.replaceAll("\\s+", " ").strip().replaceFirst("\\.+$", "");
        return (Limits.cut(text, LONGEST, "...") + " (" + name + ")").strip();
    }

    /**
     * Values come quoted or bare, anywhere in a message. So it is kept only as far as it is made of common words and of
     * what the statement itself says.
     */
    private static String withoutValues(String text, String sql) {
        Matcher words = Pattern.compile("\\w+|\\P{ASCII}+", Pattern.UNICODE_CHARACTER_CLASS)
                .matcher(text);
        Set<String> known = Set.copyOf(List.of(sql.split("\\W+", -1)));
        while (words.find() && words.start() < LONGEST) {
            if (!known.contains(words.group())
                    && !COMMON_WORDS.contains(words.group().toLowerCase(Locale.ROOT))) {
                return text.substring(0, words.start()).replaceFirst("[\\s\\p{Punct}]+$", "") + " [withheld]";
            }
        }
        return text;
    }
}
