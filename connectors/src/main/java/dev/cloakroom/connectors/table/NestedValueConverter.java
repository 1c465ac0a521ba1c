package dev.cloakroom.connectors.table;

import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/** Converts each element of an array, a range or a composite. PostgreSQL validates the syntax around them. */
final class NestedValueConverter implements ValueConverter {
    private static final Pattern ARRAY_ELEMENT = element("{},");
    private static final Pattern RANGE_BOUND = element("{}\\[\\](),");
    private static final Pattern COMPOSITE_FIELD = element("),");

    private final ColumnType type;
    private final List<ValueConverter> members;
    private final Pattern element;

    private NestedValueConverter(ColumnType type, List<ValueConverter> members) {
        this.type = type;
        this.members = members;
        this.element = switch (type.shape()) {
            case ARRAY -> ARRAY_ELEMENT;
            case RANGE -> RANGE_BOUND;
            default -> COMPOSITE_FIELD;
        };
    }

    static ValueConverter of(ColumnType type, Function<ColumnType, ValueConverter> forMember) {
        List<ValueConverter> members = type.members().stream().map(forMember).toList();
        return members.stream().allMatch(UNCHANGED::equals) ? UNCHANGED : new NestedValueConverter(type, members);
    }

    @Override
    public String convert(String text) throws BadDataException {
        int end = switch (type.shape()) {
            // An array can start with its bounds, as in [0:1]={1,2}.
            case ARRAY -> text.indexOf('{') + 1;
            case COMPOSITE -> text.indexOf('(') + 1;
            default -> 0;
        };
        StringBuilder result = new StringBuilder(text.substring(0, end));
        int position = 0;
        for (Matcher found = element.matcher(text).region(end, text.length()); found.find(); end = found.end()) {
            String between = text.substring(end, found.start());
            if (type.shape() == ColumnType.Shape.COMPOSITE) {
                position += StringUtils.countMatches(between, ',');
            }
            result.append(between).append(position < members.size() ? convert(found.group(), position) : found.group());
        }
        return result.append(text, end, text.length()).toString();
    }

    private String convert(String written, int position) throws BadDataException {
        boolean isComposite = type.shape() == ColumnType.Shape.COMPOSITE;
        String token = isComposite ? written : written.strip();
        if (!isComposite
                && (token.isEmpty()
                        || token.equalsIgnoreCase(type.shape() == ColumnType.Shape.ARRAY ? "NULL" : "empty"))) {
            return written;
        }
        String value = unquote(token);
        if (type.members().get(position).shape() != ColumnType.Shape.TEXT) {
            value = value.strip();
        }
        String converted = members.get(position).convert(value);
        return converted.equals(value)
                ? written
                : '"' + converted.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
    }

    private static String unquote(String token) {
        StringBuilder value = new StringBuilder();
        boolean isQuoted = false;
        for (int index = 0; index < token.length(); index++) {
            char next = token.charAt(index);
            if (next == '\\' || (isQuoted && token.startsWith("\"\"", index))) {
                value.append(token.charAt(++index));
            } else if (next == '"') {
                isQuoted = !isQuoted;
            } else {
                value.append(next);
            }
        }
        return value.toString();
    }

    private static Pattern element(String delimiters) {
        return Pattern.compile("(?:\"(?:[^\"\\\\]|\\\\.)*+\"|\\\\.|[^\"\\\\" + delimiters + "])++", Pattern.DOTALL);
    }
}
