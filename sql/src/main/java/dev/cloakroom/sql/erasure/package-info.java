/** Removes the personal details of messages from the catalog and the journal. */
@NullMarked
package dev.cloakroom.sql.erasure;

import org.jspecify.annotations.NullMarked;
