/** The outlet that publishes placeholders to a queue. */
@NullMarked
package dev.cloakroom.connectors.queue;

import org.jspecify.annotations.NullMarked;
