/** Writes journal events. */
@NullMarked
package dev.cloakroom.sql.journal;

import org.jspecify.annotations.NullMarked;
