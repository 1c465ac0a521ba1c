/** Changes the configuration of a running node. */
@NullMarked
package dev.cloakroom.server.reload;

import org.jspecify.annotations.NullMarked;
