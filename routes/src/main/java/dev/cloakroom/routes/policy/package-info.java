/** What users decide about deliveries: which outlets get a message, and how long and how often it is tried. */
@NullMarked
package dev.cloakroom.routes.policy;

import org.jspecify.annotations.NullMarked;
