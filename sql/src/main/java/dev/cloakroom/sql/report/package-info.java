/** Queries for the status, the checks and the console. */
@NullMarked
package dev.cloakroom.sql.report;

import org.jspecify.annotations.NullMarked;
