/** This node's membership among the nodes that share a catalog. */
@NullMarked
package dev.cloakroom.engine.cluster;

import org.jspecify.annotations.NullMarked;
