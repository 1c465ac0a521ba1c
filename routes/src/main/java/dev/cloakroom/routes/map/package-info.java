/** XSLT on the way in, in memory that follows the largest element and not the document. */
@NullMarked
package dev.cloakroom.routes.map;

import org.jspecify.annotations.NullMarked;
