/** Reads and writes senders' XML within fixed limits, for the steps that work on it. */
@NullMarked
package dev.cloakroom.connectors.xml;

import org.jspecify.annotations.NullMarked;
