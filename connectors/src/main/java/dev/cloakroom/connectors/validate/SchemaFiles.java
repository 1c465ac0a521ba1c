package dev.cloakroom.connectors.validate;

import dev.cloakroom.spi.io.Failures;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.Reader;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import javax.xml.XMLConstants;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import javax.xml.transform.Source;
import javax.xml.transform.stream.StreamSource;
import javax.xml.validation.Schema;
import javax.xml.validation.SchemaFactory;
import org.jspecify.annotations.Nullable;
import org.w3c.dom.ls.DOMImplementationLS;
import org.w3c.dom.ls.LSInput;
import org.xml.sax.ErrorHandler;
import org.xml.sax.SAXException;
import org.xml.sax.SAXParseException;

/**
 * A schema that was compiled from local files.
 *
 * @param hasIdentityConstraints whether it uses {@code key} or {@code unique}, whose values the validator keeps in memory
 */
record SchemaFiles(Schema schema, boolean hasIdentityConstraints) {
    /** Every identity constraint has a selector. */
    private static final Pattern SELECTOR = Pattern.compile("<([^\\s<>:]+:)?selector\\s");

    /** Throws {@link IllegalArgumentException}, whose message follows the setting's key, if the files are not a schema. */
    static SchemaFiles compile(List<Path> files) {
        if (files.isEmpty()) {
            throw new IllegalArgumentException("is empty");
        }
        Set<Path> read = new HashSet<>(files);
        try {
            DOMImplementationLS inputs = (DOMImplementationLS) DocumentBuilderFactory.newDefaultInstance()
                    .newDocumentBuilder()
                    .getDOMImplementation();
            SchemaFactory factory = SchemaFactory.newDefaultInstance();
            factory.setProperty(XMLConstants.ACCESS_EXTERNAL_DTD, "");
            factory.setProperty(XMLConstants.ACCESS_EXTERNAL_SCHEMA, "");
            // Several files may describe one namespace.
            factory.setFeature("http://apache.org/xml/features/namespace-growth", files.size() > 1);
            factory.setResourceResolver((type, namespace, publicId, location, base) ->
                    resolve(inputs.createLSInput(), type, location, base, read));
            factory.setErrorHandler(new StrictErrorHandler());
            Schema schema = factory.newSchema(files.stream()
                    .map(file -> new StreamSource(file.toUri().toString()))
                    .toArray(Source[]::new));
            boolean hasConstraints = false;
            for (Path file : read) {
                hasConstraints |= SELECTOR.matcher(Files.readString(file, StandardCharsets.ISO_8859_1)
                                .replace("\0", ""))
                        .find();
            }
            return new SchemaFiles(schema, hasConstraints);
        } catch (SAXParseException e) {
            throw new IllegalArgumentException(
                    "is not a usable schema"
                            + (e.getLineNumber() > 0 ? " at line " + e.getLineNumber() + " of " + e.getSystemId() : "")
                            + ": " + Failures.describe(e),
                    e);
        } catch (SAXException | IOException | ParserConfigurationException e) {
            throw new IllegalArgumentException("cannot be read: " + Failures.describe(e), e);
        }
    }

    private static @Nullable LSInput resolve(
            LSInput input, String type, @Nullable String location, String base, Set<Path> read) {
        if (location == null) {
            return null;
        }
        if (!type.equals(XMLConstants.W3C_XML_SCHEMA_NS_URI)) {
            // Some standard schemas name a DTD, which they do not need.
            input.setCharacterStream(Reader.nullReader());
            return input;
        }
        URI uri = URI.create(base).resolve(location.replace(" ", "%20").replace('\\', '/'));
        if (!"file".equals(uri.getScheme()) || uri.getAuthority() != null) {
            throw new IllegalArgumentException("refers to " + location
                    + ", but a step fetches nothing. Save that file beside the schema, and change its schemaLocation");
        }
        Path file = Path.of(URI.create(uri.toASCIIString()));
        try {
            input.setByteStream(new ByteArrayInputStream(Files.readAllBytes(file)));
        } catch (IOException e) {
            throw new IllegalArgumentException("refers to a file that cannot be read: " + Failures.describe(e), e);
        }
        input.setSystemId(file.toUri().toString());
        read.add(file);
        return input;
    }

    /** The default handler ignores a file that cannot be read, which it reports as a warning. */
    private static final class StrictErrorHandler implements ErrorHandler {
        @Override
        public void warning(SAXParseException e) throws SAXParseException {
            if (e.getException() instanceof IOException) {
                throw e;
            }
        }

        @Override
        public void error(SAXParseException e) throws SAXParseException {
            throw e;
        }

        @Override
        public void fatalError(SAXParseException e) throws SAXParseException {
            throw e;
        }
    }
}
