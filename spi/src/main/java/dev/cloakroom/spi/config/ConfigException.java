package dev.cloakroom.spi.config;

/** The configuration is invalid, or conflicts with the catalog. The message says where, and contains no secret. */
public final class ConfigException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public ConfigException(String message) {
        super(message);
    }
}
