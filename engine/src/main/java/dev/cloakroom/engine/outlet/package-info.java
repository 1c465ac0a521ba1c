/** Opens outlets, and gives them their folders and databases. */
@NullMarked
package dev.cloakroom.engine.outlet;

import org.jspecify.annotations.NullMarked;
