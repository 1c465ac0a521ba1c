/** Runs and secures the embedded Artemis, and configures an external one. */
@NullMarked
package dev.cloakroom.server.broker;

import org.jspecify.annotations.NullMarked;
