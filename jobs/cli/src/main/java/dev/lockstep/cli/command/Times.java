package dev.lockstep.cli.command;

import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.TemporalAccessor;
import java.util.Locale;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads a TIME. One with no offset is in UTC, like the times that commands print. */
final class Times implements ITypeConverter<Instant> {
    static final String FORMS = "a time such as 2026-05-01T09:30:00Z or 2026-05-01, or an age such as 90m or 7d.";

    @Override
    public Instant convert(String text) {
        try {
            if (text.matches("\\d+[smhd]")) {
                String age = (text.endsWith("d") ? "P" : "PT") + text.toUpperCase(Locale.ROOT);
                return Instant.now().minus(Duration.parse(age));
            }
            if (!text.contains(":")) {
                return LocalDate.parse(text).atStartOfDay().toInstant(ZoneOffset.UTC);
            }
            TemporalAccessor time = DateTimeFormatter.ISO_DATE_TIME.parseBest(
                    text.replace(' ', 'T'), OffsetDateTime::from, LocalDateTime::from);
            return time instanceof LocalDateTime local ? local.toInstant(ZoneOffset.UTC) : Instant.from(time);
        } catch (DateTimeException e) {
            throw new TypeConversionException("'" + text + "' is not " + FORMS.substring(0, FORMS.length() - 1));
        }
    }
}
