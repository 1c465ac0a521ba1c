/** Records the steps of a message in the journal. */
@NullMarked
package dev.cloakroom.routes.journal;

import org.jspecify.annotations.NullMarked;
