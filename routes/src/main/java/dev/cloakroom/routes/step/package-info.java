/** Runs the steps of inboxes and outlets. */
@NullMarked
package dev.cloakroom.routes.step;

import org.jspecify.annotations.NullMarked;
