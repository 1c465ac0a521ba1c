package dev.cloakroom.server.config;

/** The configuration is wrong, or does not fit what the catalog holds. The message says where, and holds no secret. */
public final class ConfigException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public ConfigException(String message) {
        super(message);
    }
}
