package dev.lockstep.databricks.session;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.core.warehouse.WarehouseException;
import dev.lockstep.core.warehouse.WarehouseException.Kind;
import java.io.EOFException;
import java.security.cert.CertificateException;
import javax.net.ssl.SSLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FailuresTest {
    private final Failures failures = new Failures("host", text -> text.replace("hunter2", "***"));

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            23001 | REJECTED  | CHECK constraint pos  | [DELTA_VIOLATE_CONSTRAINT_WITH_VALUES] CHECK constraint pos (n > 0) violated by row with values: - n : PRIVATE.
            23502 | REJECTED  | for column: id        | [DELTA_NOT_NULL_CONSTRAINT_VIOLATED] NOT NULL constraint violated for column: id. PRIVATE
            22018 | REJECTED  | [CAST_INVALID_INPUT]  | [CAST_INVALID_INPUT] The value 'PRIVATE' of the type STRING cannot be cast
            42601 | REJECTED  | MISMATCH_INPUT        | [INVALID_FORMAT.MISMATCH_INPUT] The input PRIVATE does not match the format.
            P0001 | REJECTED  | NOT NULL on id        | [USER_RAISED_EXCEPTION] lockstep: rows break NOT NULL on id; SQLSTATE: P0001 PRIVATE
            P0001 | REJECTED  | USER_RAISED_EXCEPTION | [USER_RAISED_EXCEPTION] PRIVATE
            ""    | REJECTED  | the statement failed  | Job aborted: For input string PRIVATE
            42703 | REJECTED  | A column `***`        | [UNRESOLVED_COLUMN] A column `hunter2` cannot be resolved. SQLSTATE: 42703; Project [PRIVATE]
            ""    | REJECTED  | near 'x'              | [PARSE_SYNTAX_ERROR] Syntax error at or near 'x'. SQLSTATE: 42601 == SQL == PRIVATE
            42P01 | TRANSIENT | cannot be found       | [TABLE_OR_VIEW_NOT_FOUND] The table t cannot be found.
            2D521 | TRANSIENT | CONCURRENT_APPEND     | [DELTA_CONCURRENT_APPEND.WITH_PARTITION_HINT] Files were added to partition day=PRIVATE
            2D521 | STALE     | METADATA_CHANGED      | [DELTA_METADATA_CHANGED] The metadata has been changed
            2D521 | REJECTED  | TRANSACTION           | [DELTA_CONCURRENT_TRANSACTION] Two streams
            ""    | TRANSIENT | RATE_LIMIT            | [RequestId=1f ErrorClass=RESOURCE_EXHAUSTED.UC_INFORMATION_SCHEMA_PER_METASTORE_DB_RATE_LIMIT_EXCEEDED] Slow down
            """)
    void sortsAnErrorAndKeepsRowsAndSecretsOutOfIt(String state, Kind kind, String kept, String message) {
        WarehouseException failure = failures.failed(message, state, false);

        assertThat(failure.kind()).isEqualTo(kind);
        assertThat(failure.getMessage()).contains(kept).doesNotContain("PRIVATE", "hunter2");
    }

    @ParameterizedTest
    @CsvSource({
        "42K09, DATATYPE_MISMATCH, STALE",
        "23502, DELTA_NOT_NULL_CONSTRAINT_VIOLATED, REJECTED",
        "42P01, TABLE_OR_VIEW_NOT_FOUND, TRANSIENT"
    })
    void aStatementThatPresumedItsColumnsIsPlannedAgainUnlessItsRowsAreAtFault(String state, String error, Kind kind) {
        assertThat(failures.failed("[" + error + "]", state, true).kind()).isEqualTo(kind);
    }

    @Test
    void onlyAHandshakeThatTheNetworkCutShortIsWaitedFor() {
        SSLException cutShort = new SSLException("Remote host terminated the handshake", new EOFException());

        assertThat(failures.connecting(cutShort).kind()).isEqualTo(Kind.UNREACHABLE);
        assertThat(failures.connecting(new SSLException("Unsupported or unrecognized SSL message"))
                        .kind())
                .isEqualTo(Kind.DENIED);
        assertThat(failures.posting(new SSLException(new CertificateException("expired")))
                        .kind())
                .isEqualTo(Kind.DENIED);
        assertThat(failures.posting(cutShort).kind()).isEqualTo(Kind.IN_DOUBT);
    }
}
