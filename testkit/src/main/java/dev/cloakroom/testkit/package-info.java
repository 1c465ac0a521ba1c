/** Servers that tests start. */
@NullMarked
package dev.cloakroom.testkit;

import org.jspecify.annotations.NullMarked;
