/** Who may do what, on HTTP and on the embedded broker, and the keys that TLS needs. */
@NullMarked
package dev.cloakroom.server.access;

import org.jspecify.annotations.NullMarked;
