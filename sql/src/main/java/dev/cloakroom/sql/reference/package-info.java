/** The references that messages on applications' brokers have to payloads. */
@NullMarked
package dev.cloakroom.sql.reference;

import org.jspecify.annotations.NullMarked;
