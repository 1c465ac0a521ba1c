package dev.cloakroom.sql.jdbc;

import static java.util.stream.Collectors.groupingBy;

import java.text.Normalizer;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Substring search that ignores case and the Unicode normalization form. In the C locale, PostgreSQL's {@code lower}
 * handles only ASCII, so the query gets the case variants of the search text's characters as arguments.
 */
public final class TextSearch {
    /** Maps a case-folded character to the other characters that fold to it. */
    private static final Map<Integer, List<Integer>> OTHER_CASES = IntStream.rangeClosed(0, Character.MAX_CODE_POINT)
            .filter(character -> fold(character) != character)
            .boxed()
            .collect(groupingBy(TextSearch::fold));

    private TextSearch() {}

    /** Returns the SQL condition for a column. Bind it with the result of {@link #arguments} for the same parameter. */
    public static String condition(String column, String parameter) {
        // Normalization is the slowest step, so it is skipped for ASCII.
        return """
                strpos(translate(CASE WHEN octet_length(%1$s) = length(%1$s) THEN %1$s
                                      ELSE replace(replace(normalize(%1$s, NFC), 'ẞ', 'ss'), 'ß', 'ss') END,
                                 :%2$sFrom, :%2$sTo), :%2$s) > 0""".formatted(column, parameter);
    }

    public static Map<String, String> arguments(String parameter, String part) {
        StringBuilder folded = new StringBuilder();
        Normalizer.normalize(part, Normalizer.Form.NFC)
                .codePoints()
                .map(TextSearch::fold)
                .forEach(folded::appendCodePoint);
        // The capital of ß is usually written SS.
        String wanted = folded.toString().replace("ß", "ss");
        StringBuilder from = new StringBuilder();
        StringBuilder to = new StringBuilder();
        wanted.codePoints().distinct().forEach(character -> {
            for (int other : OTHER_CASES.getOrDefault(character, List.of())) {
                from.appendCodePoint(other);
                to.appendCodePoint(character);
            }
        });
        return Map.of(parameter, wanted, parameter + "From", from.toString(), parameter + "To", to.toString());
    }

    private static int fold(int character) {
        return Character.toLowerCase(Character.toUpperCase(character));
    }
}
