package dev.cloakroom.staging;

import dev.cloakroom.spi.config.ConfigSection;
import dev.cloakroom.spi.config.ConfigValue;

/** Reads the key {@code bufferSize}, which each built-in store has with its own default and range. */
public final class BufferSizeSetting {
    public static final String KEY = "bufferSize";

    private static final long MIB = 1 << 20;

    private BufferSizeSetting() {}

    /** Returns the size in bytes. */
    public static int read(ConfigSection settings, int defaultSize, int minMib, int maxMib) {
        long size = settings.get(KEY).map(ConfigValue::asSize).orElse((long) defaultSize);
        if (size < minMib * MIB || size > maxMib * MIB) {
            throw settings.require(KEY).error("must be from " + minMib + "MiB to " + maxMib + "MiB");
        }
        return (int) size;
    }
}
