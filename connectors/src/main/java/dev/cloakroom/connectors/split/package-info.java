/** The step split, which makes a message of each XML record. */
@NullMarked
package dev.cloakroom.connectors.split;

import org.jspecify.annotations.NullMarked;
