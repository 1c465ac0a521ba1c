package dev.cloakroom.routes.policy;

import java.io.StringReader;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.activemq.artemis.api.core.SimpleString;
import org.apache.activemq.artemis.selector.filter.BooleanExpression;
import org.apache.activemq.artemis.selector.filter.FilterException;
import org.apache.activemq.artemis.selector.filter.Filterable;
import org.apache.activemq.artemis.selector.impl.SelectorParser;
import org.apache.activemq.artemis.selector.strict.SimpleCharStream;
import org.apache.activemq.artemis.selector.strict.StrictParserConstants;
import org.apache.activemq.artemis.selector.strict.StrictParserTokenManager;
import org.apache.activemq.artemis.selector.strict.Token;
import org.apache.activemq.artemis.selector.strict.TokenMgrError;
import org.jspecify.annotations.Nullable;

/**
 * A JMS selector over {@link SelectorFields}. Unknown identifiers are rejected, because a misspelt one would silently
 * never match.
 */
public final class Selector {

    private static final Pattern PROPERTY_AS_NUMBER = Pattern.compile(
            "(?i)prop_\\w+ (?:NOT )?(?:[<>]=?|=|<>|BETWEEN) (?:- )?[\\d.]|\\b\\d+ (?:[<>]=?|=|<>) prop_");

    public static final Selector ALL = new Selector("TRUE", List.of());

    private final String text;
    private final BooleanExpression expression;
    private final List<TextComparison> comparisons;

    /**
     * Throws {@link IllegalArgumentException} unless the text is a valid selector.
     *
     * @param identifiers the identifiers that the selector may use, besides the message's properties
     */
    public Selector(String text, List<String> identifiers) {
        this.text = text;
        try {
            StrictParserTokenManager tokens =
                    new StrictParserTokenManager(new SimpleCharStream(new StringReader(text)));
            StringBuilder shape = new StringBuilder();
            List<Token> all = new ArrayList<>();
            for (Token token = tokens.getNextToken();
                    token.kind != StrictParserConstants.EOF;
                    token = tokens.getNextToken()) {
                check(token, identifiers);
                all.add(token);
                shape.append(token.kind == StrictParserConstants.STRING_LITERAL ? "''" : token.image)
                        .append(' ');
            }
            if (PROPERTY_AS_NUMBER.matcher(shape).find()) {
                throw new IllegalArgumentException(
                        "compares a property with a number, which would never match. A property is text: compare it with = '5', IN or LIKE");
            }
            expression = SelectorParser.parse(text);
            comparisons = TextComparison.findAll(all);
            comparisons.forEach(TextComparison::refuseShellWildcards);
        } catch (FilterException | TokenMgrError e) {
            throw new IllegalArgumentException(
                    "is not a JMS selector, such as inbox = 'orders' AND size > 1048576. Compare with = or <>, join with AND"
                            + " or OR, put text in straight single quotes, and give sizes in bytes",
                    e);
        }
    }

    /**
     * Throws {@link IllegalArgumentException} if the selector compares the identifier with a string that is not among
     * the values.
     */
    public void requireKnown(String identifier, Collection<String> values) {
        comparisons.forEach(comparison -> comparison.requireKnown(identifier, values));
    }

    /** Also returns false if the result is unknown, for example because a property is missing. */
    public boolean matches(Map<String, Object> values) {
        try {
            return expression.matches(new Values(values));
        } catch (FilterException | RuntimeException e) {
            // For example, a division by zero. A broker also treats that as no match.
            return false;
        }
    }

    @Override
    public String toString() {
        return text;
    }

    private static void check(Token token, List<String> identifiers) {
        switch (token.kind) {
            case StrictParserConstants.XPATH, StrictParserConstants.XQUERY ->
                throw new IllegalArgumentException("cannot look into the payload with " + token.image);
            case StrictParserConstants.QUOTED_ID ->
                throw new IllegalArgumentException(
                        "has " + token.image + " in double quotes. Put text in single quotes");
            case StrictParserConstants.ID -> {
                if (!identifiers.contains(token.image)
                        && !token.image.matches(SelectorFields.PROPERTY_PREFIX + "[a-z0-9_]+")) {
                    throw new IllegalArgumentException(
                            "has the unknown identifier " + token.image + ". It can use "
                                    + String.join(", ", identifiers)
                                    + " and prop_KEY, with the key in lower case. Put text in single quotes, and give sizes in bytes");
                }
            }
            default -> {}
        }
    }

    private record Values(Map<String, Object> values) implements Filterable {
        @Override
        public @Nullable Object getProperty(SimpleString name) {
            return values.get(name.toString());
        }

        @Override
        public <T> @Nullable T getBodyAs(Class<T> type) {
            return null;
        }

        @Override
        public @Nullable Object getLocalConnectionId() {
            return null;
        }
    }
}
