/** The source that takes payloads from a Camel consumer. */
@NullMarked
package dev.cloakroom.connectors.camel.source;

import org.jspecify.annotations.NullMarked;
