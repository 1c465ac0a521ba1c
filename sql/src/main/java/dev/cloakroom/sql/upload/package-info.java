/** Unfinished uploads, client transactions, and the state of sources. */
@NullMarked
package dev.cloakroom.sql.upload;

import org.jspecify.annotations.NullMarked;
