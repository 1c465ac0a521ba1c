package dev.cloakroom.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Set;

/** The rule for a message's name. */
public final class Names {
    /** The longest name, in bytes of UTF-8, that common file systems take. */
    public static final int MAX_BYTES = 255;

    private static final Set<String> RESERVED = Set.of(".", "..", ".cloakroom");

    private Names() {}

    /**
     * The part of a sender's name after its last slash or backslash, otherwise unchanged.
     *
     * @throws ProblemException {@code invalid-name}, if that cannot be a file's name
     */
    public static String accept(String sent) {
        String name = sent.substring(Math.max(sent.lastIndexOf('/'), sent.lastIndexOf('\\')) + 1);
        if (name.isEmpty()) {
            throw invalid("The name is empty, or ends in a slash or a backslash.");
        }
        if (RESERVED.contains(name)) {
            throw invalid("The name \"" + name + "\" is reserved. Send the file under another.");
        }
        if (name.chars().anyMatch(Character::isISOControl)) {
            throw invalid("The name holds a control character. Send the file under another.");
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
