/** The step that maps XML documents with XSLT, in worker processes. */
@NullMarked
package dev.cloakroom.connectors.xslt;

import org.jspecify.annotations.NullMarked;
