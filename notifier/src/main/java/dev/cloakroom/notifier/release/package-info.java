/** Releases and deletes the payloads that nothing claims any more. */
@NullMarked
package dev.cloakroom.notifier.release;

import org.jspecify.annotations.NullMarked;
