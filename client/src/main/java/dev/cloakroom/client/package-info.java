/**
 * The Java client for a Cloakroom node. Use {@link dev.cloakroom.client.Cloakroom} to upload payloads and operate the
 * node, and {@link dev.cloakroom.client.PlaceholderConsumer} to receive payloads from a queue outlet.
 */
@NullMarked
package dev.cloakroom.client;

import org.jspecify.annotations.NullMarked;
