/** The cloakroom command. */
@NullMarked
package dev.cloakroom.cli;

import org.jspecify.annotations.NullMarked;
