/** Keeps small payloads in the catalog, so that they need no file and no further branch in their transaction. */
@NullMarked
package dev.cloakroom.staging.inline;

import org.jspecify.annotations.NullMarked;
