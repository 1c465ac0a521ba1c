package dev.cloakroom.engine.plugin;

/** A plug-in's code has thrown an unexpected exception, or has not returned in time. */
public final class PluginException extends Exception {
    private static final long serialVersionUID = 1;

    PluginException(String message) {
        super(message);
    }
}
