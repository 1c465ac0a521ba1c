/** The table outlet: delimited text into PostgreSQL, wholly and exactly once. */
@NullMarked
package dev.cloakroom.routes.outlet.table;

import org.jspecify.annotations.NullMarked;
