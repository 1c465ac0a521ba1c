/** Maintains and reads the journal: retention, tracing, cursors, and the export to files and Redis. */
@NullMarked
package dev.cloakroom.journal;

import org.jspecify.annotations.NullMarked;
