/** What plug-ins know about messages and delivery attempts. */
@NullMarked
package dev.cloakroom.spi.model;

import org.jspecify.annotations.NullMarked;
