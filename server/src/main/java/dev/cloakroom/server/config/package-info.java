/** Reads and checks a node's configuration. */
@NullMarked
package dev.cloakroom.server.config;

import org.jspecify.annotations.NullMarked;
