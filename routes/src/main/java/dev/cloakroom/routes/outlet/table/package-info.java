/** The table outlet, which loads delimited text into PostgreSQL atomically and exactly once. */
@NullMarked
package dev.cloakroom.routes.outlet.table;

import org.jspecify.annotations.NullMarked;
