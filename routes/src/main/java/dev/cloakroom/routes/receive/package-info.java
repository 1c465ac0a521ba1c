/** The receive route, and the uploads and sources that lead to it. */
@NullMarked
package dev.cloakroom.routes.receive;

import org.jspecify.annotations.NullMarked;
