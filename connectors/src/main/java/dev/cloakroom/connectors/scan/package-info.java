/** The step scan, which asks a ClamAV daemon. */
@NullMarked
package dev.cloakroom.connectors.scan;

import org.jspecify.annotations.NullMarked;
