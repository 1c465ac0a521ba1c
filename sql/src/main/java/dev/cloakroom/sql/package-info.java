/** The schema, and the catalog: every query and every change of state, each one whole and named. */
@NullMarked
package dev.cloakroom.sql;

import org.jspecify.annotations.NullMarked;
