package dev.cloakroom.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Set;

/** Validates message names. */
public final class Names {
    /** The maximum length of a name in UTF-8 bytes, which is the limit of common file systems. */
    public static final int MAX_BYTES = 255;

    private static final Set<String> RESERVED = Set.of(".", "..", ".cloakroom");

    private Names() {}

    /**
     * Returns the part of the sent name after its last slash or backslash, otherwise unchanged.
     *
     * @throws ProblemException with the code {@code invalid-name}, if that part is not a valid file name
     */
    public static String accept(String sent) {
        String name = sent.substring(Math.max(sent.lastIndexOf('/'), sent.lastIndexOf('\\')) + 1);
        if (name.isEmpty()) {
            throw invalid("The name is empty, or ends in a slash or a backslash.");
        }
        if (RESERVED.contains(name)) {
            throw invalid("The name \"" + name + "\" is reserved. Send the file under another name.");
        }
        if (name.chars().anyMatch(Character::isISOControl)) {
            throw invalid("The name contains a control character. Send the file under another name.");
        }
        int bytes = name.getBytes(UTF_8).length;
        if (bytes > MAX_BYTES) {
            throw invalid("The name has " + bytes + " bytes in UTF-8, and at most " + MAX_BYTES + " are allowed.");
        }
        return name;
    }

    private static ProblemException invalid(String detail) {
        return new ProblemException(ErrorCode.INVALID_NAME, detail);
    }
}
