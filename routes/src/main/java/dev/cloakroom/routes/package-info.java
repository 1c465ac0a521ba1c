/** The receive and send routes, and the steps of a delivery. */
@NullMarked
package dev.cloakroom.routes;

import org.jspecify.annotations.NullMarked;
