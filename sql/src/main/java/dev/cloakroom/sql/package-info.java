/** The database schema and the catalog. Every query and every change of state is one named method. */
@NullMarked
package dev.cloakroom.sql;

import org.jspecify.annotations.NullMarked;
