package dev.cloakroom.connectors.xslt;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.commons.io.function.Uncheck;
import org.apache.commons.io.output.CountingOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class XsltStepLimitsTest {
    private static final String ENDLESS =
            "<xsl:value-of select='some $a in 1 to xs:integer(.), $b in 1 to xs:integer(.) satisfies $a + $b lt 0'/>";
    private static final byte[] ORDER = "<order>2000000000</order>".getBytes(UTF_8);
    private static final String LONG_ORDER =
            "<order id='7'><note>" + "größe &amp; more ".repeat(200) + "</note></order>\n";

    @TempDir
    Path folder;

    @Test
    void anEndlessStylesheetIsStoppedAndItsProcessEnds() throws IOException {
        apply(mapping("<sale/>", XsltStep.DEFAULT_TIMEOUT));
        List<ProcessHandle> workers = ProcessHandle.current().children().toList();

        assertThatThrownBy(() -> apply(mapping(ENDLESS, Duration.ofSeconds(1))))
                .hasMessageContaining("longer than the map's timeout")
                .matches(error -> ((ProblemException) error).is(ErrorCode.MAP_FAILED));
        assertThat(workers).anyMatch(worker -> !worker.isAlive());
    }

    @Test
    void aBusyMapDelaysOnlyItsOwnDocuments() throws IOException {
        XsltStep busy = mapping("<sale/>", Duration.ofSeconds(1));
        CompletableFuture<Void> reading = new CompletableFuture<>();
        CompletableFuture<Void> released = new CompletableFuture<>();
        InputStream stalled = new ByteArrayInputStream(ORDER) {
            @Override
            public synchronized int read(byte[] into, int offset, int length) {
                reading.complete(null);
                released.join();
                return super.read(into, offset, length);
            }
        };
        // Compile the stylesheet in the worker first, so that compiling does not use up the short timeout.
        apply(mapping("<sale/>", XsltStep.DEFAULT_TIMEOUT));
        CompletableFuture<String> first = CompletableFuture.supplyAsync(
                () -> Uncheck.get(() -> TestMaps.apply(busy, stalled, OutputStream.nullOutputStream())));
        await().atMost(Duration.ofMinutes(1)).until(reading::isDone);

        try {
            assertThatThrownBy(() -> apply(busy))
                    .matches(error -> ((ProblemException) error).is(ErrorCode.UNAVAILABLE));
            assertThat(apply(mapping("<other/>", XsltStep.DEFAULT_TIMEOUT))).endsWith("<other/>");
        } finally {
            released.complete(null);
        }
        assertThat(first.join()).isEqualTo("application/xml");
    }

    @Test
    void aStylesheetThatRunsOutOfMemoryFailsOnlyThatDocument() throws IOException {
        String doubling =
                "<xsl:value-of select='fold-left(1 to 40, string(.), function($s, $i) { upper-case($s || $s) })'/>";

        assertThatThrownBy(() -> apply(mapping(doubling, XsltStep.DEFAULT_TIMEOUT)))
                .hasMessageContaining("MiB of memory")
                .matches(error -> ((ProblemException) error).is(ErrorCode.TOO_LARGE));
        assertThat(apply(mapping("<sale/>", XsltStep.DEFAULT_TIMEOUT))).endsWith("<sale/>");
    }

    @Test
    void aResultLargerThanTheHeapIsStreamed() throws IOException {
        String text = "<sale><xsl:for-each select='1 to 150000'>" + "x".repeat(1_000) + "</xsl:for-each></sale>";
        CountingOutputStream result = new CountingOutputStream(OutputStream.nullOutputStream());

        TestMaps.apply(mapping(text, XsltStep.DEFAULT_TIMEOUT), new ByteArrayInputStream(ORDER), result);

        assertThat(result.getByteCount()).isBetween(150_000_000L, 150_000_100L);
    }

    @ParameterizedTest
    @ValueSource(strings = {"%s", "<![CDATA[%s]]>"})
    void aLargeAttachmentBesideTheRecordsIsCopiedThrough(String form) throws IOException {
        String attachment = "QUJD".repeat(10 << 20);
        String result = apply(
                mapping("<sale n='{@id}'/>", XsltStep.DEFAULT_TIMEOUT),
                "<orders>" + LONG_ORDER + "<file>" + form.formatted(attachment) + "</file></orders>");

        assertThat(result.endsWith("<sale n=\"7\"/>\n<file>" + attachment + "</file></orders>"))
                .isTrue();
    }

    @Test
    void aDocumentLargerThanTheMemoryLimitIsMappedRecordByRecord() throws IOException {
        int count = (12 << 20) / LONG_ORDER.getBytes(UTF_8).length + 1;
        String result = apply(
                mapping("<sale n='{@id}'/>", XsltStep.DEFAULT_TIMEOUT),
                "<orders>\n" + LONG_ORDER.repeat(count) + "</orders>");

        assertThat(result.lines().filter("<sale n=\"7\"/>"::equals).count()).isEqualTo(count);
    }

    @Test
    void aDocumentWithoutRecordsCanBeAllowed() throws IOException {
        Path xslt = TestMaps.stylesheet(folder.resolve("map.xsl"), "");

        assertThat(apply(new XsltStep(TestMaps.WORKERS, xslt, "item", true, XsltStep.DEFAULT_TIMEOUT, 1)))
                .endsWith(new String(ORDER, UTF_8));
    }

    private static String apply(XsltStep mapping) throws IOException {
        return apply(mapping, new String(ORDER, UTF_8));
    }

    private static String apply(XsltStep mapping, String document) throws IOException {
        ByteArrayOutputStream result = new ByteArrayOutputStream();
        TestMaps.apply(mapping, new ByteArrayInputStream(document.getBytes(UTF_8)), result);
        return result.toString(UTF_8);
    }

    private XsltStep mapping(String body, Duration timeout) throws IOException {
        String template =
                "<xsl:template match='order' xmlns:xs='http://www.w3.org/2001/XMLSchema' exclude-result-prefixes='xs'>"
                        + body + "</xsl:template>";
        return new XsltStep(
                TestMaps.WORKERS, TestMaps.stylesheet(folder.resolve("map.xsl"), template), "order", false, timeout, 1);
    }
}
