/** Nodes, the central configuration, tokens and sessions. */
@NullMarked
package dev.cloakroom.sql.cluster;

import org.jspecify.annotations.NullMarked;
