/** The types that travel between a node and its clients. Later releases add fields, states and codes. */
@NullMarked
package dev.cloakroom.protocol;

import org.jspecify.annotations.NullMarked;
