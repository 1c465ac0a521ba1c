package dev.cloakroom.cli;

import dev.cloakroom.protocol.WaitReason;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Describes what a delivery or an outlet waits for. */
final class WaitText {
    private WaitText() {}

    static String of(WaitReason reason, @Nullable Instant until) {
        String what = switch (reason) {
            case RATE -> "the rate limit";
            case WINDOW -> "the window to open";
            case ORDER -> "an earlier message";
            case OUTLET -> "the destination to come back";
            case PAUSE -> "the outlet to be resumed";
            case UNKNOWN -> "something that this version does not know";
        };
        return what
                + (until == null
                        ? ""
                        : (reason == WaitReason.OUTLET ? ", next probe at " : ", until ") + Terminal.time(until));
    }
}
