package dev.cloakroom.engine.plugin;

/** A plug-in's code has thrown an unexpected exception, or has not returned in time. The message holds no secret. */
public final class PluginException extends Exception {
    private static final long serialVersionUID = 1;

    PluginException(String message) {
        super(message);
    }
}
