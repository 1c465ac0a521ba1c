/** The state of each outlet's rate limits and circuit breaker, which all nodes share. */
@NullMarked
package dev.cloakroom.sql.flow;

import org.jspecify.annotations.NullMarked;
