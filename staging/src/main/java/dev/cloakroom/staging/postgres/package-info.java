/** The store that keeps payloads in the catalog's own database. */
@NullMarked
package dev.cloakroom.staging.postgres;

import org.jspecify.annotations.NullMarked;
