package dev.cloakroom.spi;

/** The problems that {@code cloakroom status} and the console show until they are cleared. */
public interface Warnings {
    /** Raises a warning, or replaces the text of the one with this key. The text must hold no secret. */
    void raise(String key, String sentence);

    void clear(String key);
}
