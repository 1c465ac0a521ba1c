/** The outlet that sends HTTP requests. */
@NullMarked
package dev.cloakroom.connectors.http;

import org.jspecify.annotations.NullMarked;
