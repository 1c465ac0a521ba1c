/** The user's settings for deliveries: which outlets get a message, and how long and how often it is retried. */
@NullMarked
package dev.cloakroom.routes.policy;

import org.jspecify.annotations.NullMarked;
