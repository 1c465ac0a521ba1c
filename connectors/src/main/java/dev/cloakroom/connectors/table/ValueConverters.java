package dev.cloakroom.connectors.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import java.io.IOException;
import org.jdbi.v3.core.Handle;

/** Chooses the converter for each type that PostgreSQL can read in several ways, or would change without an error. */
final class ValueConverters {
    /** The modifier of {@code varchar(n)} and {@code char(n)} is n plus this. */
    private static final int LENGTH_OFFSET = 4;

    private static final int NAME_BYTES = 63;
    private static final JsonFactory JSON = JsonFactory.builder()
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNameLength(RowReader.MAX_ROW_LENGTH)
                    .maxNumberLength(RowReader.MAX_ROW_LENGTH)
                    .build())
            .build();

    private final CsvDialect dialect;
    private final NumberSyntax numbers;
    private final Handle handle;
    private final boolean mayRound;

    /** The handle must be outside any transaction. */
    ValueConverters(CsvDialect dialect, NumberSyntax numbers, Handle handle, boolean mayRound) {
        this.dialect = dialect;
        this.numbers = numbers;
        this.handle = handle;
        this.mayRound = mayRound;
    }

    ValueConverter forType(ColumnType type) {
        if (!type.members().isEmpty()) {
            // Inside an array, a range or a composite, a number has PostgreSQL's syntax.
            ValueConverters inner = new ValueConverters(dialect, NumberSyntax.POSTGRES, handle, mayRound);
            return NestedValueConverter.of(type, inner::forType);
        }
        return switch (type.name()) {
            case "int2", "int4", "int8" -> NumberConverters.integer(numbers, mayRound);
            case "numeric" -> NumberConverters.numeric(numbers, type.modifier(), mayRound);
            case "float4", "float8" ->
                NumberConverters.floating(numbers, type.name().equals("float4"), mayRound);
            case "money" -> MoneyConverter.of(handle, numbers, mayRound);
            case "date", "timestamp", "timestamptz" -> new TimestampConverter(type, dialect, mayRound);
            case "time", "timetz" -> new TimeOfDayConverter(type, dialect, mayRound);
            case "interval" -> mayRound ? ValueConverter.UNCHANGED : new IntervalConverter(type.modifier(), handle);
            case "varchar", "bpchar" ->
                type.modifier() < 0 || mayRound
                        ? ValueConverter.UNCHANGED
                        : maxCharacters(type.modifier() - LENGTH_OFFSET);
            case "name" -> maxBytes(NAME_BYTES);
            case "char" -> maxBytes(1);
            case "jsonb" -> ValueConverters::jsonWithUniqueKeys;
            default -> ValueConverter.UNCHANGED;
        };
    }

    /** PostgreSQL rejects text that is too long, unless the excess is spaces, which it silently cuts off. */
    private static ValueConverter maxCharacters(int max) {
        return text -> {
            if (text.length() > max && text.codePointCount(0, text.length()) > max) {
                String cause = "the value is longer than the column's " + max + " characters";
                throw text.substring(text.offsetByCodePoints(0, max)).isBlank()
                        ? BadDataException.inRow(
                                cause + ". To cut off its trailing spaces, add the column to the outlet's round.")
                        : BadDataException.inRow(cause + ".");
            }
            return text;
        };
    }

    private static ValueConverter maxBytes(int max) {
        return text -> {
            if (text.getBytes(UTF_8).length > max) {
                throw BadDataException.inRow("the value is longer than the column's " + max + " bytes.");
            }
            return text;
        };
    }

    /** Rejects repeated keys, because {@code jsonb} keeps only the last value of each. */
    private static String jsonWithUniqueKeys(String text) throws BadDataException {
        try (JsonParser parser = JSON.createParser(text)) {
            parser.nextToken();
            parser.skipChildren();
            return text;
        } catch (IOException e) {
            throw BadDataException.inRow("the value is not JSON, repeats a key in one object, or is nested more than "
                    + JSON.streamReadConstraints().getMaxNestingDepth() + " levels deep.");
        }
    }
}
