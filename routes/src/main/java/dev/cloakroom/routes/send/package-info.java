/** The send routes, which run delivery attempts and record their outcomes. */
@NullMarked
package dev.cloakroom.routes.send;

import org.jspecify.annotations.NullMarked;
