package dev.lockstep.databricks.session;

import com.databricks.internal.sdk.core.DatabricksError;
import dev.lockstep.core.model.Limits;
import dev.lockstep.core.warehouse.WarehouseException;
import dev.lockstep.core.warehouse.WarehouseException.Kind;
import dev.lockstep.databricks.sql.Actions;
import java.awt.HeadlessException;
import java.io.EOFException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.security.cert.CertificateException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLPeerUnverifiedException;

/** Sorts what goes wrong by what to do about it, and words it without SQL, secrets or values from rows. */
final class Failures {
    static final String NOT_FOUND = "TABLE_OR_VIEW_NOT_FOUND";

    private static final int LONGEST = 400;
    private static final Pattern CLASS = Pattern.compile("(?:\\[|ErrorClass=)([A-Z][A-Z0-9_]{3,}(?:\\.[A-Z0-9_]+)*)");
    private static final Pattern STATE = Pattern.compile("SQLSTATE: (\\w{5})");
    private static final Pattern TRANSIENT = Pattern.compile(NOT_FOUND
            + "|DELTA_(CONCURRENT_(APPEND|DELETE_READ|DELETE_DELETE|WRITE)|MAX_COMMIT_RETRIES_EXCEEDED).*"
            + "|(RESOURCE_EXHAUSTED|TEMPORARILY_UNAVAILABLE|REQUEST_LIMIT_EXCEEDED).*");
    private static final Pattern STALE = Pattern.compile("DELTA_(METADATA_CHANGED|PROTOCOL_CHANGED"
            + "|SCHEMA_CHANGE_SINCE_ANALYSIS).*|TABLE_OR_VIEW_ALREADY_EXISTS");

    /**
     * The SQLSTATEs of errors about a statement, a name or a right. The text of any other may quote a row, so only its
     * class is passed on.
     */
    private static final Pattern ABOUT_STATEMENT = Pattern.compile("(42|0A|2B|3D|3F|53|54).*");

    /** Some functions raise errors with those SQLSTATEs for the value that they are given, as to_number does. */
    private static final Pattern ABOUT_VALUE =
            Pattern.compile("^(?!DATATYPE_MISMATCH|PARSE_).*(FORMAT|PARSE|INPUT|VALUE|JSON|XML|URL)");

    /** The parts of errors about rows that are free of values. */
    private static final Pattern ABOUT_ROWS = Pattern.compile("\\[USER_RAISED_EXCEPTION] " + Actions.BROKEN_RULE
            + "([^;\\n]*);|] (CHECK constraint \\S+) |] (NOT NULL constraint violated for column: .*?)\\.\\s"
            + "|] (\\d+ rows in \\S+ violate the new (?:CHECK|NOT NULL) constraint)");

    private final String address;
    private final UnaryOperator<String> hide;

    Failures(String address, UnaryOperator<String> hide) {
        this.address = address;
        this.hide = hide;
    }

    /**
     * For a statement that the warehouse reports as failed, which therefore had no effect.
     *
     * @param presumes whether it took its query's columns for granted, so that any fault in it calls for a new plan
     */
    WarehouseException failed(String message, String sqlState, boolean presumes) {
        String errorClass = first(CLASS, message).orElse("");
        String state = sqlState.isEmpty() ? first(STATE, message).orElse("") : sqlState;
        boolean stale = STALE.matcher(errorClass).matches()
                || (presumes
                        && (state.isEmpty() || ABOUT_STATEMENT.matcher(state).matches()));
        Kind kind = TRANSIENT.matcher(errorClass).matches() ? Kind.TRANSIENT : stale ? Kind.STALE : Kind.REJECTED;
        boolean quotable = (ABOUT_STATEMENT.matcher(state).matches()
                        && !ABOUT_VALUE.matcher(errorClass).find())
                || (state.isEmpty() && message.matches("(?s)(\\[RequestId=|PERMISSION_DENIED).*"));
        if (quotable) {
            return new WarehouseException(kind, shorten(message));
        }
        String label = errorClass.isEmpty() ? "the statement failed" : "[" + errorClass + "]";
        String detail = first(ABOUT_ROWS, message)
                .map(rule -> rule.startsWith("CHECK") ? "rows break the " + rule : rule)
                .orElse("(SQLSTATE " + (state.isEmpty() ? "unknown" : state)
                        + "); the full text may quote rows, so it is left in the warehouse's query history");
        return new WarehouseException(kind, shorten(label + " " + detail));
    }

    /** For an error while opening a session. */
    WarehouseException connecting(Exception error) {
        int status = status(error);
        if (caused(error, HeadlessException.class)) {
            return new WarehouseException(
                    Kind.DENIED,
                    "auth_type: oauth needs a browser, and the job has no display; give a token, or client_id and client_secret");
        }
        // Waiting mends a handshake that the network cut short, but no wrong certificate or protocol.
        if (caused(error, SSLException.class)
                && !caused(error, EOFException.class, SocketException.class, InterruptedIOException.class)) {
            return new WarehouseException(Kind.DENIED, "no TLS connection to " + address + ": " + reason(error));
        }
        if (status == 429 || status >= 500 || (status < 400 && caused(error, IOException.class))) {
            return new WarehouseException(Kind.UNREACHABLE, address + " cannot be reached: " + reason(error));
        }
        return new WarehouseException(
                Kind.DENIED,
                address + " refused the sign-in; check the profile's credentials and http_path: " + reason(error));
    }

    /** For an error while posting a statement. Only an answer that refuses it shows that it did not run. */
    WarehouseException posting(Exception error) {
        int status = status(error);
        if (status == 401
                || status == 403
                || caused(
                        error,
                        ConnectException.class,
                        UnknownHostException.class,
                        NoRouteToHostException.class,
                        CertificateException.class,
                        SSLPeerUnverifiedException.class)) {
            return connecting(error);
        }
        // Other refusals are of the session, which may have expired or be starting, and is not used again.
        Kind kind = status >= 400 && status < 500 && status != 408 ? Kind.TRANSIENT : Kind.IN_DOUBT;
        return new WarehouseException(
                kind, (kind == Kind.IN_DOUBT ? "no answer from " : "turned away by ") + address + ": " + reason(error));
    }

    /** The HTTP status behind an error, or 0. */
    static int status(Exception error) {
        return causes(error).stream()
                .filter(DatabricksError.class::isInstance)
                .mapToInt(cause ->
                        cause.getCause() instanceof IOException ? 0 : ((DatabricksError) cause).getStatusCode())
                .findFirst()
                .orElse(0);
    }

    private String reason(Exception error) {
        List<Throwable> causes = causes(error);
        Throwable root = causes.get(causes.size() - 1);
        int status = status(error);
        return (status == 0 ? "" : "HTTP " + status + " ")
                + shorten(Objects.toString(root.getMessage(), root.getClass().getSimpleName()));
    }

    /** The first line, less the statement and the plan that follow it. */
    private String shorten(String message) {
        String line = hide.apply(message).strip().split("\\R| ?SQLSTATE: |== SQL", 2)[0];
        return Limits.cut(line, LONGEST, "...");
    }

    private static boolean caused(Exception error, Class<?>... types) {
        return causes(error).stream().anyMatch(cause -> Stream.of(types).anyMatch(type -> type.isInstance(cause)));
    }

    private static List<Throwable> causes(Exception error) {
        return Stream.<Throwable>iterate(error, Objects::nonNull, Throwable::getCause)
                .limit(20)
                .toList();
    }

    private static Optional<String> first(Pattern pattern, String text) {
        Matcher matcher = pattern.matcher(text);
        if (matcher.find()) {
            for (int group = 1; group <= matcher.groupCount(); group++) {
                if (matcher.group(group) != null) {
                    return Optional.of(matcher.group(group));
                }
            }
        }
        return Optional.empty();
    }
}
