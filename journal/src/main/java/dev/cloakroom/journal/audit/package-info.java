/** The audit log, which records who did what, and from where. */
@NullMarked
package dev.cloakroom.journal.audit;

import org.jspecify.annotations.NullMarked;
