/** The embedded Artemis, and what outsiders may do on it. */
@NullMarked
package dev.cloakroom.server.broker;

import org.jspecify.annotations.NullMarked;
