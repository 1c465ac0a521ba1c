package dev.cloakroom.connectors.promote;

import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.connectors.common.ElementNames;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The subset of XPath that can be decided at an element's start tag. Names are compared without their namespace.
 *
 * @param attribute the attribute that has the value, or null for the element's text
 */
record ElementPath(List<Step> steps, @Nullable String attribute) {
    private static final String NAME = ElementNames.PATTERN;
    private static final Pattern STEP = Pattern.compile("(//?)(\\*|" + NAME + ")(?:\\[\\s*(?:([1-9]\\d{0,8})|@(" + NAME
            + ")\\s*=\\s*('[^']*'|\"[^\"]*\"))\\s*])?(?=/|$)");
    private static final Pattern END = Pattern.compile("|/text\\(\\)|/@(" + NAME + ")");

    /** The steps that have matched are kept as the bits of a {@code long}. */
    private static final int MAX_STEPS = 60;

    /**
     * One step of the path.
     *
     * @param isAtAnyDepth whether it follows {@code //}
     * @param position which of the matching siblings it takes, from 1, or 0 for any
     */
    record Step(
            boolean isAtAnyDepth,
            String name,
            int position,
            @Nullable String attribute,
            String value) {
        boolean matches(String localName, org.xml.sax.Attributes attributes) {
            return (name.equals("*") || name.equals(localName))
                    && (attribute == null || value.equals(valueOf(attribute, attributes)));
        }
    }

    static ElementPath parse(String text) {
        List<Step> steps = new ArrayList<>();
        Matcher step = STEP.matcher(text);
        int start = 0;
        for (; step.region(start, text.length()).lookingAt(); start = step.end()) {
            String quoted = requireNonNullElse(step.group(5), "''");
            steps.add(new Step(
                    step.group(1).equals("//"),
                    step.group(2),
                    Integer.parseInt(requireNonNullElse(step.group(3), "0")),
                    step.group(4),
                    quoted.substring(1, quoted.length() - 1)));
        }
        Matcher end = END.matcher(text.substring(start));
        if (steps.isEmpty() || steps.size() > MAX_STEPS || !end.matches()) {
            throw new IllegalArgumentException(
                    "must be a path such as /order/customer/@id or //party[@role='buyer']/name. A step is a name without a prefix or *,"
                            + " with at most one condition: [2] or [@name='text']");
        }
        return new ElementPath(List.copyOf(steps), end.group(1));
    }

    /** Prefers the attribute that has no namespace. */
    static @Nullable String valueOf(String localName, org.xml.sax.Attributes attributes) {
        String value = attributes.getValue("", localName);
        for (int i = 0; value == null && i < attributes.getLength(); i++) {
            value = attributes.getLocalName(i).equals(localName) ? attributes.getValue(i) : null;
        }
        return value;
    }
}
