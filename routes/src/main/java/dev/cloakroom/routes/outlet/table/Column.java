package dev.cloakroom.routes.outlet.table;

/** A column that a load can fill. Its {@code sql} is its name as a statement needs it. */
record Column(String name, String sql, ColumnType type) {}
