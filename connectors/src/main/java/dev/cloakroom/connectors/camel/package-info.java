/** What Camel sources and outlets share: URIs, and access to the files of an endpoint. */
@NullMarked
package dev.cloakroom.connectors.camel;

import org.jspecify.annotations.NullMarked;
