/** The commands retry, resend and terminate. */
@NullMarked
package dev.cloakroom.notifier.operator;

import org.jspecify.annotations.NullMarked;
