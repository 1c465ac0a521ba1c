package dev.cloakroom.connectors.table;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jdbi.v3.core.Handle;

/**
 * A PostgreSQL type, with every domain replaced by its base type.
 *
 * @param name its {@code typname}
 * @param modifier its {@code typmod}, which holds a length, a scale or a precision, or is -1
 * @param members the element type of an array or a range, or the field types of a composite
 */
record ColumnType(String name, Shape shape, int modifier, List<ColumnType> members) {
    /** {@code RANGE} includes multiranges, and {@code SCALAR} is every simple type that is not text. */
    enum Shape {
        TEXT,
        SCALAR,
        ARRAY,
        RANGE,
        COMPOSITE
    }

    private static final String DESCRIBE = """
            SELECT CAST(typname AS text) AS name, CAST(typtype AS text) AS kind, CAST(typcategory AS text) AS category,
                   typtypmod AS modifier,
                   coalesce(nullif(typbasetype, 0),
                            (SELECT rngsubtype FROM pg_range WHERE t.oid IN (rngtypid, rngmultitypid)),
                            nullif(typrelid, 0), typelem) AS part
            FROM pg_type t WHERE oid = CAST(? AS oid)""";

    private record Description(String name, String kind, String category, int modifier, long part) {}

    /** A type's oid and modifier, as a column declares them. */
    record Reference(long oid, int modifier) {}

    /** Reads a type from the database, unless {@code known} has it already. */
    static ColumnType of(Reference reference, Handle handle, Map<Reference, ColumnType> known) {
        ColumnType type = known.get(reference);
        if (type == null) {
            type = read(reference, handle, known);
            known.put(reference, type);
        }
        return type;
    }

    boolean isDateOrTimestamp() {
        return Set.of("date", "timestamp", "timestamptz").contains(name);
    }

    private static ColumnType read(Reference reference, Handle handle, Map<Reference, ColumnType> known) {
        Description type = handle.select(DESCRIBE, reference.oid())
                .map((row, context) -> new Description(
                        row.getString("name"),
                        row.getString("kind"),
                        row.getString("category"),
                        row.getInt("modifier"),
                        row.getLong("part")))
                .one();
        if (type.kind().equals("d")) {
            return of(new Reference(type.part(), type.modifier()), handle, known);
        }
        Shape shape = switch (type.category()) {
            case "S" -> Shape.TEXT;
            case "A" -> Shape.ARRAY;
            case "R" -> Shape.RANGE;
            case "C" -> Shape.COMPOSITE;
            default -> Shape.SCALAR;
        };
        List<Reference> members = switch (shape) {
            case TEXT, SCALAR -> List.of();
            case ARRAY, RANGE -> List.of(new Reference(type.part(), reference.modifier()));
            case COMPOSITE ->
                handle.select("""
                        SELECT atttypid, atttypmod FROM pg_attribute
                        WHERE attrelid = CAST(? AS oid) AND attnum > 0 AND NOT attisdropped ORDER BY attnum""", type.part())
                        .map((row, context) -> new Reference(row.getLong(1), row.getInt(2)))
                        .list();
        };
        return new ColumnType(
                type.name(),
                shape,
                reference.modifier(),
                members.stream().map(member -> of(member, handle, known)).toList());
    }
}
