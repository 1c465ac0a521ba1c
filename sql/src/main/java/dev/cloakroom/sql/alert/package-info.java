/** The alerts that are firing, their unsent events, and the facts that they are raised from. */
@NullMarked
package dev.cloakroom.sql.alert;

import org.jspecify.annotations.NullMarked;
