/** The step unzip. */
@NullMarked
package dev.cloakroom.connectors.zip;

import org.jspecify.annotations.NullMarked;
