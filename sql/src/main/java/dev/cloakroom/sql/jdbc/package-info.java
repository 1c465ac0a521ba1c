/** JDBC utilities. */
@NullMarked
package dev.cloakroom.sql.jdbc;

import org.jspecify.annotations.NullMarked;
