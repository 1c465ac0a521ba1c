package dev.cloakroom.connectors.xslt;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cloakroom.connectors.xml.XmlMemoryBudget;
import dev.cloakroom.protocol.ProblemException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class XsltStepTest {
    private static final String DECLARATION = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>";
    private static final String TO_SALE =
            "<xsl:template match='*:order'><sale><xsl:value-of select='.'/></sale></xsl:template>";

    /** Tests share their maps, so that a stylesheet is compiled once here and once in the worker. */
    private static final Map<String, XsltStep> MAPS = new HashMap<>();

    @TempDir
    static Path folder;

    static Stream<Arguments> documents() {
        return Stream.of(
                Arguments.of(
                        "<?go on?><r a='&lt;'><!-- c --><x>&amp;<![CDATA[<]]>😀</x> <order>1<order>2</order></order><order/></r>",
                        "<?go on?><r a=\"&lt;\"><!-- c --><x>&amp;&lt;😀</x> <sale>12</sale><sale/></r>"),
                Arguments.of(
                        "<r xmlns='urn:r'><order>1</order><x/></r>",
                        "<r xmlns=\"urn:r\"><sale xmlns=\"\">1</sale><x/></r>"),
                Arguments.of(
                        "<o:r xmlns:o='urn:o'><o:order>1</o:order></o:r>",
                        "<o:r xmlns:o=\"urn:o\"><sale>1</sale></o:r>"),
                Arguments.of("<order>1</order>", "<sale>1</sale>"),
                Arguments.of("<orders>\n</orders>", "<orders>\n</orders>"),
                Arguments.of("<Order><order><ORDER>1</ORDER></order></Order>", "<Order><sale>1</sale></Order>"),
                Arguments.of("<!DOCTYPE r><r><order>1</order></r>", "<r><sale>1</sale></r>"),
                Arguments.of("<!DOCTYPE r SYSTEM 'none.dtd'><r><order>1</order></r>", "<r><sale>1</sale></r>"),
                Arguments.of(
                        "<!DOCTYPE r [<!-- c --><!ELEMENT r (order)><!ENTITY e 'é'><!ENTITY % p SYSTEM 'none.ent'>%p;]>"
                                + "<r a='&e;'> <order>&e;</order></r>",
                        "<r a=\"é\"> <sale>é</sale></r>"));
    }

    @ParameterizedTest
    @MethodSource("documents")
    void replacesEachElementAndCopiesTheRest(String document, String result) throws IOException {
        assertThat(map(TO_SALE, "order", document.getBytes(UTF_8))).isEqualTo(DECLARATION + result);
    }

    @Test
    void anElementKeepsTheNamespacesAroundItAndItsComments() throws IOException {
        String document = "<r xmlns=\"urn:r\" xmlns:p=\"urn:p\"><order p:a=\"1\"><!--c--><x xmlns=\"\"/></order></r>";

        assertThat(map("<xsl:mode on-no-match='deep-copy'/>", "order", document.getBytes(UTF_8)))
                .isEqualTo(DECLARATION + document);
    }

    @ParameterizedTest
    @CsvSource({
        "ISO-8859-1, ISO-8859-1, ''",
        "windows-1252, windows-1252, ''",
        "UTF-16, UTF-16LE, \uFEFF",
        "UTF-16, UTF-16BE, \uFEFF",
        "UTF-8, UTF-8, \uFEFF"
    })
    void honoursTheDocumentsEncoding(String declared, String actual, String byteOrderMark) throws IOException {
        byte[] document = (byteOrderMark + "<?xml version='1.0' encoding='" + declared
                        + "'?>\r\n<r><order>größe</order></r>\r\n")
                .getBytes(actual);

        assertThat(map(TO_SALE, "order", document)).endsWith("<r><sale>größe</sale></r>");
    }

    @Test
    void withoutEachTheStylesheetChoosesTheOutput() throws IOException {
        ByteArrayOutputStream result = new ByteArrayOutputStream();

        assertThat(TestMaps.apply(
                        mapping("<xsl:output method='text'/>", null),
                        new ByteArrayInputStream("<r>a<b>,b</b></r>".getBytes(UTF_8)),
                        result))
                .isEqualTo("text/plain; charset=UTF-8");
        assertThat(result.toString(UTF_8)).isEqualTo("a,b");
    }

    static Stream<Arguments> invalidDocuments() {
        String large = "x".repeat(XmlMemoryBudget.MAX_BYTES + 100_000);
        return Stream.of(
                Arguments.of(
                        "<!DOCTYPE r [<!ENTITY e SYSTEM 'map.xsl'>]><r><order>&e;</order></r>",
                        "map-failed",
                        "needs the external entity e"),
                Arguments.of(
                        "<!DOCTYPE r SYSTEM 'none.dtd'><r><order>&e;</order></r>", "map-failed", "no external DTD"),
                Arguments.of(
                        "<?xml version='1.0' standalone='no'?><!DOCTYPE r SYSTEM 'none.dtd'>\n<r><order a='&e;'/></r>",
                        "map-failed",
                        "line 2: The entity \"e\" was referenced"),
                Arguments.of(nestedEntities("lol") + "<r>&e9;</r>", "too-large", "expands to"),
                Arguments.of(nestedEntities("") + "<r a='&e9;'/>", "too-large", "expands to"),
                Arguments.of(
                        "<!DOCTYPE r [<!ENTITY e '" + "x".repeat(100_000) + "'>]><r>" + "&e;".repeat(1_000) + "</r>",
                        "too-large",
                        "10 times larger"),
                Arguments.of("<r><Order>1</Order></r>", "map-failed", "<Order>, but the map's each is order"),
                Arguments.of("<r><order/><ORDER/></r>", "map-failed", "<ORDER>, but the map's each is order"),
                Arguments.of("<r><item>1</item></r>", "map-failed", "no element <order>"),
                Arguments.of(
                        "<?xml version='1.0' encoding='windows-1252'?><order>\u0081</order>",
                        "map-failed",
                        "bytes that are not windows-1252"),
                Arguments.of("<r a='" + large + "'/>", "too-large", "A tag, comment"),
                Arguments.of("<r><?go " + large + "?></r>", "too-large", "processing instruction"),
                Arguments.of("<!DOCTYPE r [<!--" + large + "-->]><r/>", "too-large", "DOCTYPE"),
                Arguments.of("<r>\n\n<order></r>", "map-failed", "line 3"),
                Arguments.of("<r>\n<x>é</x></r>", "map-failed", "UTF-8"),
                Arguments.of("", "map-failed", "line 1"),
                Arguments.of("a,b", "map-failed", "It is not XML"),
                Arguments.of("\n<?xml version='1.0'?><r/>", "map-failed", "blank line"),
                Arguments.of("ï»¿<?xml version='1.0' encoding='ISO-8859-1'?><r/>", "map-failed", "byte-order mark"),
                Arguments.of("<?xml version='1.0' encoding='EBCDIC-9'?><r/>", "map-failed", "EBCDIC-9"),
                Arguments.of("<?xml version='1.1'?><r/>", "map-failed", "not XML 1.0"),
                Arguments.of(
                        "<r>\n<order>" + large + "</order></r>",
                        "too-large",
                        "The element order that starts on line 2"),
                Arguments.of("<r><!--" + large + "--></r>", "too-large", "A tag, comment"),
                Arguments.of("<a>".repeat(2_000), "too-large", "deep"),
                Arguments.of("<a xmlns:q='u'>".repeat(300), "too-large", "too many namespaces"),
                Arguments.of(
                        IntStream.range(0, 300)
                                .mapToObj(i -> "<order xmlns='u" + i + "'/>")
                                .collect(Collectors.joining("", "<r>", "</r>")),
                        "too-large",
                        "too many namespaces"),
                Arguments.of(
                        IntStream.range(0, 900)
                                .mapToObj(i -> "<" + "a".repeat(900) + i + "/>")
                                .collect(Collectors.joining("", "<r>", "</r>")),
                        "too-large",
                        "different names"),
                Arguments.of(
                        IntStream.range(0, 20_000)
                                .mapToObj(i -> "<a" + i + "/>")
                                .collect(Collectors.joining("", "<r>", "</r>")),
                        "too-large",
                        "different names"));
    }

    @ParameterizedTest(name = "{2}")
    @MethodSource("invalidDocuments")
    void rejectsAnInvalidDocumentAndNamesTheCause(String document, String code, String cause) {
        assertThatThrownBy(() -> map(TO_SALE, "order", document.getBytes(ISO_8859_1)))
                .isInstanceOfSatisfying(
                        ProblemException.class,
                        error -> assertThat(error.problem().code()).isEqualTo(code))
                .hasMessageContaining(cause);
    }

    @Test
    void theMemoryLimitAppliesToAWholeDocumentButNotToCopiedText() throws IOException {
        String text = ("x".repeat(997) + "😀").repeat(6_000);
        byte[] document = ("<r>" + text + "<![CDATA[" + text + "]]><order/></r>").getBytes(UTF_8);

        assertThat(map(TO_SALE, "order", document).equals(DECLARATION + "<r>" + text + text + "<sale/></r>"))
                .isTrue();
        assertThatThrownBy(() -> map(TO_SALE, null, document)).hasMessageContaining("Set the map's each");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            <xsl:message terminate='yes'>No such customer</xsl:message> | No such customer
            <xsl:value-of select='number(.) idiv 0'/>                   | the stylesheet fails
            <xsl:copy-of select="doc('none.xml')"/>                     | none.xml
            <xsl:result-document href='other.xml'><a/></xsl:result-document> | one result
            """)
    void aStylesheetThatFailsNamesTheElementsLine(String body, String cause) {
        assertThatThrownBy(() -> map(
                        "<xsl:template match='order'>" + body + "</xsl:template>",
                        "order",
                        "<r>\n<order>1\n</order></r>".getBytes(UTF_8)))
                .isInstanceOf(ProblemException.class)
                .hasMessageContainingAll("line 2", cause);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aStoreFailureIsNotReportedAsAnInvalidDocument(boolean each) throws IOException {
        OutputStream full = OutputStream.nullOutputStream();
        full.close();
        byte[] document = ("<r>" + ("<order>" + "1".repeat(10_000) + "</order>").repeat(20) + "</r>").getBytes(UTF_8);

        assertThatThrownBy(() -> TestMaps.apply(
                        mapping(TO_SALE, each ? "order" : null), new ByteArrayInputStream(document), full))
                .isInstanceOf(IOException.class);
    }

    @Test
    void aStylesheetThatDoesNotCompileNamesItsLine() {
        assertThatThrownBy(() -> mapping("\n<xsl:template match='a['/>", null))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("map.xsl, line 2");
    }

    @Test
    void bytesThatDoNotDecodeAreNeverReplaced() throws IOException {
        String document = "<?xml version='1.0' encoding='%s'?><order>髙橋①</order>";

        assertThatThrownBy(() ->
                        map(TO_SALE, "order", document.formatted("Shift_JIS").getBytes("windows-31j")))
                .hasMessageContainingAll("not Shift_JIS", "windows-31j");
        assertThat(map(TO_SALE, "order", document.formatted("windows-31j").getBytes("windows-31j")))
                .endsWith("<sale>髙橋①</sale>");
    }

    @ParameterizedTest
    @CsvSource({"order, <r><order>1</order></r>", ", <order>1</order>"})
    void onNoMatchFailAcceptsAValidDocument(@Nullable String each, String document) throws IOException {
        assertThat(map("<xsl:mode on-no-match='fail'/>" + TO_SALE, each, document.getBytes(UTF_8)))
                .contains("<sale>1</sale>");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            order | ``                                     | <r xmlns='urn:r'><order>1</order></r> | is in the namespace urn:r
                  | ``                                     | <r><order xmlns='urn:r'>1</order></r> | only its text
                  | ``                                     | <r xmlns='urn:r'><order>1</order></r> | is in the namespace urn:r
            order | <xsl:mode on-no-match='shallow-copy'/> | <r xmlns='urn:r'><order>1</order></r> | is in the namespace urn:r
            item  | ``                                     | <r><item>1</item></r>                 | no template matches <item>
                  | ``                                     | <r><Order>1</Order></r>               | no template matches <r>
            """)
    void inputThatNoTemplateMatchesIsRejected(@Nullable String each, String mode, String document, String cause) {
        assertThatThrownBy(() -> map(
                        mode + "<xsl:template match='order'><sale/></xsl:template>", each, document.getBytes(UTF_8)))
                .hasMessageContaining(cause);
    }

    @Test
    void anExtensionElementMayShareItsLocalNameWithATemplate() throws IOException {
        String templates = "<xsl:mode on-no-match='shallow-copy'/><xsl:template match='id'><key/></xsl:template>";

        assertThat(map(templates, "order", "<order><id xmlns='urn:x'/></order>".getBytes(UTF_8)))
                .endsWith("<order><id xmlns=\"urn:x\"/></order>");
    }

    @Test
    void aRecordMayLackTheOptionalElementThatATemplateMatches() throws IOException {
        String templates = "<xsl:mode on-no-match='shallow-copy'/><xsl:template match='m:title' xmlns:m='urn:m'/>";
        String document = "<r xmlns:m='urn:m'><item><title>a</title></item></r>";

        assertThat(map(templates, "item", document.getBytes(UTF_8))).contains("<title>a</title>");
    }

    @Test
    void anEntityCanBeUsedInEveryRecordOfALargeDocument() throws IOException {
        String document = "<!DOCTYPE r [<!ENTITY e 'é'>]><r><order/>" + "<a>&e;</a>".repeat(70_000) + "</r>";

        assertThat(map(TO_SALE, "order", document.getBytes(UTF_8))).endsWith("<a>é</a></r>");
    }

    @Test
    void keepsTheStylesheetThatItWasCreatedWith() throws IOException {
        XsltStep including = including(TO_SALE);
        assertThat(including(TO_SALE)).isEqualTo(including);
        assertThat(including("")).isNotEqualTo(including);
        Files.delete(folder.resolve("map.xsl"));

        for (int round = 0; round < 5; round++) {
            String prefix = "<name" + round + "x".repeat(30);
            byte[] manyNames = IntStream.range(0, 9_000)
                    .mapToObj(i -> prefix + i + "/>")
                    .collect(Collectors.joining("", "<order>", "</order>"))
                    .getBytes(UTF_8);
            ByteArrayOutputStream result = new ByteArrayOutputStream();
            TestMaps.apply(including, new ByteArrayInputStream(manyNames), result);
            assertThat(result.toString(UTF_8)).endsWith("<sale/>");
        }
    }

    private static String nestedEntities(String text) {
        return IntStream.rangeClosed(1, 9)
                .mapToObj(i -> "<!ENTITY e" + i + " '" + ("&e" + (i - 1) + ";").repeat(10) + "'>")
                .collect(Collectors.joining("", "<!DOCTYPE r [<!ENTITY e0 '" + text + "'>", "]>"));
    }

    private static String map(String templates, @Nullable String each, byte[] document) throws IOException {
        ByteArrayOutputStream result = new ByteArrayOutputStream();
        TestMaps.apply(mapping(templates, each), new ByteArrayInputStream(document), result);
        return result.toString(UTF_8);
    }

    private static XsltStep mapping(String templates, @Nullable String each) {
        return MAPS.computeIfAbsent(each + " " + templates, key -> Uncheck.get(() -> newMapping(templates, each)));
    }

    private static XsltStep including(String includedTemplates) throws IOException {
        TestMaps.stylesheet(folder.resolve("part.xsl"), includedTemplates);
        return newMapping("<xsl:include href='part.xsl'/>", "order");
    }

    private static XsltStep newMapping(String templates, @Nullable String each) throws IOException {
        return new XsltStep(TestMaps.WORKERS, TestMaps.stylesheet(folder.resolve("map.xsl"), templates), each);
    }
}
