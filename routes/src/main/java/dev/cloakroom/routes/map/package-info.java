/** Applies XSLT to incoming payloads. Memory use depends on the largest element, not on the size of the document. */
@NullMarked
package dev.cloakroom.routes.map;

import org.jspecify.annotations.NullMarked;
