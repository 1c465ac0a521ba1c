/** Serves backups of a running engine, and restores them. */
@NullMarked
package dev.cloakroom.engine.backup;

import org.jspecify.annotations.NullMarked;
