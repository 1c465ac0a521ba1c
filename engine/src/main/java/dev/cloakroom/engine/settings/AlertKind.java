package dev.cloakroom.engine.settings;

import java.util.Locale;

/** What an alert is about. {@link #toString} is the name that users see, and that the catalog stores. */
public enum AlertKind {
    SUSPENDED,
    MISSING,
    OUTLET_DOWN,
    BACKLOG,
    REFUSED,
    STORE_NEARLY_FULL,
    IN_DOUBT,
    NODE_LOST,
    CERTIFICATE_EXPIRING;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
