/** Authentication and authorization for HTTP and the embedded broker, and the keys for TLS. */
@NullMarked
package dev.cloakroom.server.access;

import org.jspecify.annotations.NullMarked;
