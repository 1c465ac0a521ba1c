/** The steps pgp-decrypt and pgp-encrypt. */
@NullMarked
package dev.cloakroom.connectors.pgp;

import org.jspecify.annotations.NullMarked;
