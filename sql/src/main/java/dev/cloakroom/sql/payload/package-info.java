/** Payloads, drafts, claims and quotas. */
@NullMarked
package dev.cloakroom.sql.payload;

import org.jspecify.annotations.NullMarked;
