package dev.cloakroom.routes.policy;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import org.apache.activemq.artemis.selector.strict.StrictParserConstants;
import org.apache.activemq.artemis.selector.strict.Token;

/**
 * A place where a selector compares an identifier with a string literal. Each check throws
 * {@link IllegalArgumentException} for a comparison that is valid but can never match what its author intends.
 *
 * @param operator {@code =}, {@code <>}, {@code IN} or {@code LIKE}, with {@code ESCAPE} after it if the pattern has
 *     one
 */
record TextComparison(String identifier, String operator, String text) {
    /** Finds the comparisons in the tokens of a valid selector. */
    static List<TextComparison> findAll(List<Token> tokens) {
        List<TextComparison> found = new ArrayList<>();
        for (int i = 0; i < tokens.size(); i++) {
            if (tokens.get(i).kind != StrictParserConstants.STRING_LITERAL) {
                continue;
            }
            String quoted = tokens.get(i).image;
            String text = quoted.substring(1, quoted.length() - 1).replace("''", "'");
            int start = i - 1;
            while (word(tokens, start).matches("[,(]|'.*")) {
                start--;
            }
            String operator = word(tokens, start);
            int subject = word(tokens, start - 1).equals("NOT") ? start - 2 : start - 1;
            if (operator.matches("=|<>|IN|LIKE") && isIdentifier(tokens, subject)) {
                boolean escapes = word(tokens, i + 1).equals("ESCAPE");
                found.add(new TextComparison(tokens.get(subject).image, escapes ? "LIKE ESCAPE" : operator, text));
            } else if (word(tokens, i + 1).matches("=|<>") && isIdentifier(tokens, i + 2)) {
                found.add(new TextComparison(tokens.get(i + 2).image, word(tokens, i + 1), text));
            }
        }
        return found;
    }

    void refuseShellWildcards() {
        boolean isName = identifier.equals("name");
        if (operator.equals("LIKE") && (text.contains("*") || (isName && text.contains("?")))) {
            throw new IllegalArgumentException("has a shell wildcard in LIKE '" + text
                    + "'. Use % for any text and _ for one character: LIKE '" + asPattern()
                    + "'. To match the character itself, add ESCAPE '!' after the pattern");
        }
        if (!operator.startsWith("LIKE") && isName && text.matches("\\*.*|.*\\*|.*\\*\\..*|%\\..*")) {
            throw new IllegalArgumentException("compares name with '" + text
                    + "' literally. For a pattern, write name LIKE '" + asPattern() + "'");
        }
    }

    void requireKnown(String ofIdentifier, Collection<String> values) {
        if (identifier.equals(ofIdentifier) && !operator.startsWith("LIKE") && !values.contains(text)) {
            throw new IllegalArgumentException("names the " + identifier + " '" + text
                    + "', which does not exist. Use one of: " + String.join(", ", values));
        }
    }

    private String asPattern() {
        return text.replace('*', '%').replace('?', '_');
    }

    private static String word(List<Token> tokens, int index) {
        return index < 0 || index >= tokens.size()
                ? ""
                : tokens.get(index).image.toUpperCase(Locale.ROOT);
    }

    private static boolean isIdentifier(List<Token> tokens, int index) {
        return index >= 0 && index < tokens.size() && tokens.get(index).kind == StrictParserConstants.ID;
    }
}
