/** A private PostgreSQL in a folder, with durability on. */
@NullMarked
package dev.cloakroom.postgres;

import org.jspecify.annotations.NullMarked;
