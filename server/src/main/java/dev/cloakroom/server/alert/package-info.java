/** Sends alerts to webhooks and by mail. */
@NullMarked
package dev.cloakroom.server.alert;

import org.jspecify.annotations.NullMarked;
