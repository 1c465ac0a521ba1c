/** Decides when an outlet may start an attempt: rate limits, delivery windows, ordering by key and the circuit breaker. */
@NullMarked
package dev.cloakroom.routes.flow;

import org.jspecify.annotations.NullMarked;
