/** The step promote, which copies values from the content or the name into properties. */
@NullMarked
package dev.cloakroom.connectors.promote;

import org.jspecify.annotations.NullMarked;
