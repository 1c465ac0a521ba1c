package dev.cloakroom.spi.outlet;

import dev.cloakroom.spi.Provider;
import java.util.List;

/**
 * Adds a type of outlet. The node itself reads the keys {@code type}, {@code filter}, {@code retry}, {@code
 * concurrency} and {@code ordered}.
 */
public interface OutletProvider extends Provider<OutletDefinition> {
    /** A type that can {@linkplain OutletDefinition#awaitsAck await an ACK} lists these keys, and the node reads them. */
    List<String> ACK_KEYS = List.of("fetchTimeout", "ackTimeout");
}
