/** Dumps and loads the catalog, and records running backups and restores. */
@NullMarked
package dev.cloakroom.sql.backup;

import org.jspecify.annotations.NullMarked;
