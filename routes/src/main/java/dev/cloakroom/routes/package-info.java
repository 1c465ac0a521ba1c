/** The send route, the steps of a delivery, and the broker code that all routes share. */
@NullMarked
package dev.cloakroom.routes;

import org.jspecify.annotations.NullMarked;
