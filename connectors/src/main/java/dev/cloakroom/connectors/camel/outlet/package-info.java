/** The outlet that delivers to any Camel producer. */
@NullMarked
package dev.cloakroom.connectors.camel.outlet;

import org.jspecify.annotations.NullMarked;
