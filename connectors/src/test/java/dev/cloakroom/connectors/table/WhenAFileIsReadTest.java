package dev.cloakroom.connectors.table;

import static dev.cloakroom.connectors.table.TableSettingsBuilder.csv;
import static dev.cloakroom.connectors.table.TableSettingsBuilder.tsv;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.cloakroom.protocol.DeliveryError;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.Charset;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The delimiter, the header and the encoding are recognised, or the whole file is refused. */
class WhenAFileIsReadTest {
    private static final String PEOPLE = "name text, note text";
    private static final TableSettings STRICT = csv().header().build();
    private static final TableSettings LENIENT = csv().header().maxBadRows(100).build();
    private static final TableSettings WINDOWS =
            csv().header().encoding(Charset.forName("windows-1252")).build();
    private static final TableSettings ONE = csv().header().columns("name").build();
    private static final TableSettings BARE = csv().columns("name", "note").build();
    private static final TableSettings LOG =
            tsv().columns("name", "note").maxBadRows(100).build();

    @RegisterExtension
    final TableFixture table = new TableFixture();

    static Stream<Arguments> ordinaryFiles() {
        List<String> both = List.of("(Ann,x)", "(Bob,y)");
        return Stream.of(
                arguments(STRICT, "name,note\nAnn,\"\"\nBob,\n", List.of("(Ann,\"\")", "(Bob,)")),
                arguments(STRICT, "note\n\"\"\n\n", List.of("(,\"\")")),
                arguments(STRICT, "name,note\nAnn,x\n\uFEFF\"Name\",note\nBob,y\n", both),
                arguments(STRICT, "name,note\nAnn,x,\nBob,y,\n", both),
                arguments(STRICT, "sep=;\r\nname;note\r\nAnn;x\r\nBob;y\r\n", both),
                arguments(STRICT, "name\tnote\nAnn\tx\nBob\ty\n", both),
                arguments(STRICT, "\"Our\" people, 2026\n;\nPage 1;\n\"name\";\"note\"\nAnn;x\nBob;y", both),
                arguments(BARE, "Ann|x\nBob|y\n", both),
                arguments(BARE, "Ann,a;b\nBob,y\n", List.of("(Ann,a;b)", "(Bob,y)")));
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource("ordinaryFiles")
    void anOrdinaryFileLoads(TableSettings settings, String text, List<String> rows) throws Exception {
        table.create(PEOPLE);

        table.load(settings, text);

        assertThat(table.rows()).isEqualTo(rows);
    }

    static Stream<Arguments> refusedFiles() throws IOException {
        byte[] csv = "name,note\nsecret,x\n".getBytes(UTF_8);
        ByteArrayOutputStream gzip = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(gzip)) {
            out.write(csv);
        }
        ByteArrayOutputStream zip = new ByteArrayOutputStream();
        try (ZipOutputStream out = new ZipOutputStream(zip)) {
            out.putNextEntry(new ZipEntry("people.csv"));
            out.write(csv);
        }
        return Stream.of(
                arguments(LENIENT, gzip.toByteArray(), "gzip"),
                arguments(BARE, utf8("secret;12,50\n"), "outlet's delimiter"),
                arguments(LOG, zip.toByteArray(), "ZIP"),
                arguments(ONE, utf8("id,name\n1,secret\n2,Name\n"), "or a repeated header"),
                arguments(LENIENT, HexFormat.of().parseHex("85018c03a1b2c3d4e5f60718010bff"), "PGP"),
                arguments(LOG, utf8("-----BEGIN PGP MESSAGE-----\n\nhQGMA6Gy\n"), "PGP"),
                arguments(LENIENT, "\uFEFFname,note\n".getBytes(UTF_16LE), "it is in UTF-16"),
                arguments(WINDOWS, utf8("name,note\nsecret,Müller\n"), "encoding to UTF-8"),
                arguments(STRICT, utf8("name,note\nsecret, \"a, b\"\n"), "a space before a quote"),
                arguments(STRICT, utf8("name,note\nAnn,x\nBob,y\nsecret, Eve,\n"), "an extra delimiter"),
                arguments(LENIENT, utf8("name,note\nAnn,x\nnote,name\ny,secret\n"), "another order"),
                arguments(LENIENT, utf8("secret,x\nname,note\nBob,y\n"), "not a header"),
                arguments(LENIENT, utf8("name,n\nsecret,1.000\n"), "decimalMark"),
                arguments(LENIENT, utf8("name,at\nsecret,2026-12-25T10:00+01:00\n"), "timeZone"),
                arguments(LENIENT, utf8("name,at\nsecret,25-Dec-26\n"), "outlet's century"),
                arguments(STRICT, utf8("name,n\nAnn,secret\n"), "Line 2, column n: the value is not valid"));
    }

    @ParameterizedTest(name = "{2}")
    @MethodSource("refusedFiles")
    void aRefusalNamesItsCauseAndNoValue(TableSettings settings, byte[] file, String cause) {
        table.create(PEOPLE + ", n int, at timestamp");

        DeliveryError error = table.error(settings, "f", file);

        assertThat(error.code()).isEqualTo("bad-data");
        assertThat(error.description()).contains(cause).doesNotContain("secret");
        assertThat(table.rows()).isEmpty();
        assertThat(table.held()).isEmpty();
    }

    @Test
    void textInASingleByteEncodingIsNotTakenForUtf8() throws Exception {
        table.create(PEOPLE);

        // The bytes of the first row are valid UTF-8 by chance.
        table.load(WINDOWS, "f", "name,note\nCAFÉ®,x\nMüller,y\n".getBytes(ISO_8859_1));

        assertThat(table.rows()).containsExactly("(CAFÉ®,x)", "(Müller,y)");
    }

    private static byte[] utf8(String text) {
        return text.getBytes(UTF_8);
    }
}
