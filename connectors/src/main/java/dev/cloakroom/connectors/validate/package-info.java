/** The step validate, which checks XML against a schema. */
@NullMarked
package dev.cloakroom.connectors.validate;

import org.jspecify.annotations.NullMarked;
