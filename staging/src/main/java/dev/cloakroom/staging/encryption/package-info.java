/** Encrypts the payloads of any store with Tink's streaming AEAD. */
@NullMarked
package dev.cloakroom.staging.encryption;

import org.jspecify.annotations.NullMarked;
