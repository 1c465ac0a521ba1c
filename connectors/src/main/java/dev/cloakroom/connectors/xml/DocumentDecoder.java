package dev.cloakroom.connectors.xml;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cloakroom.protocol.Json;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PushbackReader;
import java.io.Reader;
import java.io.UnsupportedEncodingException;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.commons.io.input.XmlStreamReader;
import org.apache.commons.io.input.XmlStreamReaderException;

/**
 * Decodes a document strictly, in the encoding that it declares. The JDK's parser would replace bytes that do not
 * decode.
 */
final class DocumentDecoder {
    /** The XML declaration must end within this many bytes. */
    private static final int PREFIX_SIZE = 1_024;

    private static final Pattern DECLARATION =
            Pattern.compile("<\\?xml(\\s[^>]*?)(?:standalone\\s*=\\s*['\"](?:yes|no)['\"](\\s*))?\\?>");
    private static final String STANDALONE = " standalone=\"yes\"";

    /** When a program on Windows asks for the encoding in a key, Windows writes the superset in the value. */
    private static final Map<String, String> WINDOWS_VARIANTS =
            Map.of("Shift_JIS", "windows-31j", "GB2312", "GBK", "EUC-KR", "windows-949", "Big5", "windows-950");

    private final InputStream bytes;
    private final XmlErrors errors;
    private Charset charset = UTF_8;

    DocumentDecoder(InputStream bytes, XmlErrors errors) {
        this.errors = errors;
        this.bytes = new BufferedInputStream(bytes);
    }

    /** The reader throws a {@link CharacterCodingException} at bytes that do not decode. */
    Reader open() throws IOException {
        bytes.mark(PREFIX_SIZE);
        charset = declaredCharset(bytes.readNBytes(PREFIX_SIZE));
        bytes.reset();
        InputStream content = BOMInputStream.builder()
                .setInputStream(bytes)
                .setByteOrderMarks(
                        ByteOrderMark.UTF_8,
                        ByteOrderMark.UTF_16BE,
                        ByteOrderMark.UTF_16LE,
                        ByteOrderMark.UTF_32BE,
                        ByteOrderMark.UTF_32LE)
                .get();
        PushbackReader text = new PushbackReader(new InputStreamReader(content, charset.newDecoder()), 2 * PREFIX_SIZE);
        char[] prefix = new char[PREFIX_SIZE];
        String start = new String(prefix, 0, IOUtils.read(text, prefix));
        text.unread(asStandalone(start).toCharArray());
        return text;
    }

    /** The decoder reads ahead of the parser, so the line is not exact. */
    String describeInvalidBytes() {
        String variant = WINDOWS_VARIANTS.get(charset.name());
        return "this line or a later one has bytes that are not " + charset.name()
                + ". Declare the encoding that the document is saved in"
                + (variant == null ? "" : ". What Windows calls " + charset.name() + " is " + variant);
    }

    private Charset declaredCharset(byte[] prefix) throws IOException {
        try (XmlStreamReader declaration = XmlStreamReader.builder()
                .setInputStream(new ByteArrayInputStream(prefix))
                .setLenient(false)
                .get()) {
            return Charset.forName(declaration.getEncoding());
        } catch (XmlStreamReaderException e) {
            throw errors.atLine(
                    1,
                    e.getBomEncoding() == null || e.getXmlEncoding() == null
                            ? "its XML declaration cannot be read"
                            : "it is saved as " + e.getBomEncoding()
                                    + ", with a byte-order mark, but declares the encoding " + e.getXmlEncoding());
        } catch (UnsupportedEncodingException e) {
            throw errors.atLine(1, "its encoding " + Json.write(String.valueOf(e.getMessage())) + " is not known");
        }
    }

    /**
     * Declares the document standalone, because its external DTD is never read. The parser then reports an undeclared
     * entity in an attribute's value, which it would otherwise drop silently.
     */
    private static String asStandalone(String start) {
        Matcher declaration = DECLARATION.matcher(start);
        return declaration.lookingAt()
                ? declaration.replaceFirst("<?xml$1" + STANDALONE + "$2?>")
                : "<?xml version=\"1.0\"" + STANDALONE + "?>" + start;
    }
}
