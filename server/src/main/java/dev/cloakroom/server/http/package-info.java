/** The HTTP API. */
@NullMarked
package dev.cloakroom.server.http;

import org.jspecify.annotations.NullMarked;
