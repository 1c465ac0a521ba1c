/** Runs a private PostgreSQL in a folder, with durable commits. */
@NullMarked
package dev.cloakroom.postgres;

import org.jspecify.annotations.NullMarked;
