package dev.cloakroom.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import java.lang.reflect.Method;
import java.util.List;
import java.util.regex.Pattern;

/**
 * A method of the product that a test names in a string. Byteman silently ignores a rule whose method does not exist, so
 * after a rename such a test could pass without injecting its fault.
 */
record InstrumentedMethod(String className, String methodName) {
    private static final Pattern RULE = Pattern.compile("CLASS ([\\w.$]+)\\s+METHOD (\\w+)");

    /** Returns the method of each Byteman rule in the text. */
    static List<InstrumentedMethod> inRules(String text) {
        return find(RULE, text);
    }

    /** Returns each match of a pattern whose two groups are a class name and a method name. */
    static List<InstrumentedMethod> find(Pattern pattern, String text) {
        return pattern.matcher(text)
                .results()
                .map(match -> new InstrumentedMethod(match.group(1), match.group(2)))
                .toList();
    }

    void assertExists() {
        assertThatCode(() -> assertThat(Class.forName(className, false, InstrumentedMethod.class.getClassLoader())
                                .getDeclaredMethods())
                        .extracting(Method::getName)
                        .contains(methodName))
                .as("%s exists", this)
                .doesNotThrowAnyException();
    }
}
