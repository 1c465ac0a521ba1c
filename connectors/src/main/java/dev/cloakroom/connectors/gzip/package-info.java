/** The steps gzip and gunzip. */
@NullMarked
package dev.cloakroom.connectors.gzip;

import org.jspecify.annotations.NullMarked;
