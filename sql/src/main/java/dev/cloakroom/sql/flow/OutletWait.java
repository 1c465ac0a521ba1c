package dev.cloakroom.sql.flow;

import dev.cloakroom.protocol.WaitReason;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** What a whole outlet waits for, and the earliest end of that wait if it is known. */
public record OutletWait(WaitReason reason, @Nullable Instant until) {}
