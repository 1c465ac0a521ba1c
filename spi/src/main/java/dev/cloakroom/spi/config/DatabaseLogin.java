package dev.cloakroom.spi.config;

import org.jspecify.annotations.Nullable;

/** The URL and the credentials of a PostgreSQL database. */
public record DatabaseLogin(
        String url, @Nullable String user, @Nullable String password) {
    /** Shows none of the values, because the URL can hold a password too. */
    @Override
    public String toString() {
        return "DatabaseLogin";
    }
}
