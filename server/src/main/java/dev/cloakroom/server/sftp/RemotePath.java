package dev.cloakroom.server.sftp;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;

/** A path that a client has sent. The root has a folder for each inbox, and those have only files. */
record RemotePath(List<String> segments) {
    private static final int MAX_LENGTH = 4_096;

    /** Resolves {@code .} and {@code ..}, which never lead above the root. */
    static RemotePath parse(String text) {
        if (text.length() > MAX_LENGTH) {
            throw new ProblemException(
                    ErrorCode.INVALID_NAME, "A path can have " + MAX_LENGTH + " characters at most.");
        }
        Deque<String> segments = new ArrayDeque<>();
        for (String segment : text.replaceFirst("^~(/|$)", "").split("/", -1)) {
            if (segment.equals("..")) {
                segments.pollLast();
            } else if (!segment.isEmpty() && !segment.equals(".")) {
                segments.add(segment);
            }
        }
        return new RemotePath(List.copyOf(segments));
    }

    RemotePath resolve(String name) {
        return new RemotePath(Stream.concat(segments.stream(), Stream.of(name)).toList());
    }

    @Override
    public String toString() {
        return "/" + String.join("/", segments);
    }
}
