/** Reads certificates and keys from PEM files. */
@NullMarked
package dev.cloakroom.common.tls;

import org.jspecify.annotations.NullMarked;
