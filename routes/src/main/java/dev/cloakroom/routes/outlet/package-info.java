/** The outlet types, each of which delivers to one kind of destination. */
@NullMarked
package dev.cloakroom.routes.outlet;

import org.jspecify.annotations.NullMarked;
