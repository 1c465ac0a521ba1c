/** A claim check for Jakarta Messaging. Start with {@link dev.cloakroom.jms.ClaimCheckConnectionFactory}. */
@NullMarked
package dev.cloakroom.jms;

import org.jspecify.annotations.NullMarked;
