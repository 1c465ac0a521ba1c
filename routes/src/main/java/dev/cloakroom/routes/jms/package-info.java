/** The node's queues, the messages on them, and the code that publishes and consumes those in transactions. */
@NullMarked
package dev.cloakroom.routes.jms;

import org.jspecify.annotations.NullMarked;
