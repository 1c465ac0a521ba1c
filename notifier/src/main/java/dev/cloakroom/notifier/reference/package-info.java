/** Keeps payloads for the messages on applications' brokers that refer to them. */
@NullMarked
package dev.cloakroom.notifier.reference;

import org.jspecify.annotations.NullMarked;
