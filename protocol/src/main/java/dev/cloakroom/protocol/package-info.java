/** The types that a node and its clients exchange. Later releases may add fields, states and codes. */
@NullMarked
package dev.cloakroom.protocol;

import org.jspecify.annotations.NullMarked;
