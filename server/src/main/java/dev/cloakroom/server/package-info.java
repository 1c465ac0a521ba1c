/** Assembles, starts and stops a node. */
@NullMarked
package dev.cloakroom.server;

import org.jspecify.annotations.NullMarked;
