/** What a node tells of itself: its metrics, the figures behind the console, and the troubles worth a line in its log. */
@NullMarked
package dev.cloakroom.server.monitor;

import org.jspecify.annotations.NullMarked;
