package dev.cloakroom.journal.audit;

import org.jspecify.annotations.Nullable;

/**
 * Who does something, and from where.
 *
 * @param name a token's name or a person. Null if it is not known, as on a node without tokens
 * @param address the network address of the client, or the node's name for what happens on the node itself
 */
public record Actor(@Nullable String name, String address) {}
