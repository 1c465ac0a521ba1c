/** The kinds of destination. */
@NullMarked
package dev.cloakroom.routes.outlet;

import org.jspecify.annotations.NullMarked;
