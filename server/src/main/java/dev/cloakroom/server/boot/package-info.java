/** Starts a node: its data folder, its embedded servers, the engine and the HTTP API. */
@NullMarked
package dev.cloakroom.server.boot;

import org.jspecify.annotations.NullMarked;
