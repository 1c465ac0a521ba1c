/** The journal's upkeep and its readers: retention, tracing, cursors, and the followers that copy it elsewhere. */
@NullMarked
package dev.cloakroom.journal;

import org.jspecify.annotations.NullMarked;
