/** Messages and their deliveries. */
@NullMarked
package dev.cloakroom.sql.delivery;

import org.jspecify.annotations.NullMarked;
