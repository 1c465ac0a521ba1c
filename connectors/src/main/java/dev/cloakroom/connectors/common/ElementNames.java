package dev.cloakroom.connectors.common;

/** Reads the setting that names the records of an XML document. */
public final class ElementNames {
    /** An XML name without a prefix. */
    public static final String PATTERN = "[\\p{L}_][\\p{L}\\p{M}\\p{N}._-]*";

    private ElementNames() {}

    public static String parse(String text) {
        if (!text.matches(PATTERN)) {
            throw new IllegalArgumentException("must be an element's name, with no prefix, path or brackets");
        }
        return text;
    }
}
