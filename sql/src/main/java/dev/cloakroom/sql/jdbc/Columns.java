package dev.cloakroom.sql.jdbc;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.protocol.WaitReason;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.Locale;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Reads the column types for which {@link ResultSet} has no getter. */
public final class Columns {

    private Columns() {}

    public static UUID id(ResultSet row, String column) throws SQLException {
        return row.getObject(column, UUID.class);
    }

    public static Instant instant(ResultSet row, String column) throws SQLException {
        return requireNonNull(optionalInstant(row, column), column);
    }

    public static @Nullable Instant optionalInstant(ResultSet row, String column) throws SQLException {
        OffsetDateTime time = row.getObject(column, OffsetDateTime.class);
        return time == null ? null : time.toInstant();
    }

    /** Reads the column {@code waiting_for}. */
    public static @Nullable WaitReason waitReason(ResultSet row) throws SQLException {
        String reason = row.getString("waiting_for");
        return reason == null ? null : WaitReason.valueOf(reason.toUpperCase(Locale.ROOT));
    }
}
