/** The outlet that loads delimited files into a PostgreSQL table. */
@NullMarked
package dev.cloakroom.connectors.table;

import org.jspecify.annotations.NullMarked;
