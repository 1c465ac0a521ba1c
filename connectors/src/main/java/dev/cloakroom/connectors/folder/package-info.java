/** The outlet that delivers to a folder. */
@NullMarked
package dev.cloakroom.connectors.folder;

import org.jspecify.annotations.NullMarked;
