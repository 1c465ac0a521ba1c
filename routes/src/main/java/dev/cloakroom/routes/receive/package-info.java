/** The way in: the receive route, and all that leads to it. */
@NullMarked
package dev.cloakroom.routes.receive;

import org.jspecify.annotations.NullMarked;
