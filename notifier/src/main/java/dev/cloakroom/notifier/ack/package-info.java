/** The ACKs, NACKs and timeouts of the consumers of placeholders. */
@NullMarked
package dev.cloakroom.notifier.ack;

import org.jspecify.annotations.NullMarked;
