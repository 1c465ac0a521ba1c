package dev.cloakroom.protocol;

/** The names of Cloakroom's own HTTP headers. Their values are {@linkplain PercentEncoding percent-encoded}. */
public final class Headers {
    public static final String SENDER = "Cloakroom-Sender";
    public static final String PROPERTY_PREFIX = "Cloakroom-Property-";
    public static final String MAX_SIZE = "Cloakroom-Max-Size";

    private Headers() {}
}
