/** Background tasks, and the warnings that they raise for operators. */
@NullMarked
package dev.cloakroom.routes.task;

import org.jspecify.annotations.NullMarked;
