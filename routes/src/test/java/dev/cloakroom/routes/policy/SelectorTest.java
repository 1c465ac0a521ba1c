package dev.cloakroom.routes.policy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SelectorTest {
    private static final Map<String, Object> VALUES =
            Map.of("inbox", "orders", "name", "größe's.csv", "size", 5L << 30, "prop_region", "eu");

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
        TRUE                                    | true
        inbox = 'orders' and size > 4294967296  | true
        name = 'größe''s.csv'                   | true
        name LIKE '%.csv' AND prop_region <> 'eu' | false
        name = 'XPATH nmae'                     | false
        sender = 'acme'                         | false
        NOT sender = 'acme'                     | false
        sender IS NULL                          | true
        size / 0 = 1                            | false
        """)
    void matchesAsABrokerWould(String text, boolean matches) {
        assertThat(new Selector(text, SelectorFields.FOR_FILTERS).matches(VALUES))
                .isEqualTo(matches);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        NOT nmae = 'a'      | unknown identifier nmae
        code = 'http-410'   | unknown identifier code
        prop_Region = 'eu'  | in lower case
        inbox = orders      | single quotes
        inbox = "orders"    | single quotes
        inbox = ‘orders’    | single quotes
        size > 1MiB         | in bytes
            prop_n > 5          | A property is text
            5 = prop_n          | A property is text
        inbox == 'orders'   | Compare with =
        XPATH '/order'      | cannot look into the payload
        """)
    void rejectsSelectorsThatWouldSilentlyNeverMatch(String text, String advice) {
        assertThatThrownBy(() -> new Selector(text, SelectorFields.FOR_FILTERS))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(advice);
    }
}
