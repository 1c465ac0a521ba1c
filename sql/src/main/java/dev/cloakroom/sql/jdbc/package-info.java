/** JDBC utilities that know nothing of the catalog, so connectors may use them. */
@NullMarked
package dev.cloakroom.sql.jdbc;

import org.jspecify.annotations.NullMarked;
