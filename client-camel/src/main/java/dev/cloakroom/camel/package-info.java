/** The Camel component {@code cloakroom:}, which sends to inboxes and consumes queue outlets. */
@NullMarked
package dev.cloakroom.camel;

import org.jspecify.annotations.NullMarked;
