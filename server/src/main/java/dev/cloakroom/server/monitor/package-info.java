/** Monitoring: metrics, the data for the console, and log lines about failed deliveries. */
@NullMarked
package dev.cloakroom.server.monitor;

import org.jspecify.annotations.NullMarked;
