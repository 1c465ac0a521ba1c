package dev.cloakroom.connectors.table;

/** A column that can be loaded. {@code sql} is its name, quoted as needed for use in a statement. */
record Column(String name, String sql, ColumnType type) {}
