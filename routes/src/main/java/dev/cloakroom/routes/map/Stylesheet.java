package dev.cloakroom.routes.map;

import dev.cloakroom.routes.Faults;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import javax.xml.transform.OutputKeys;
import javax.xml.transform.stream.StreamSource;
import net.sf.saxon.lib.Feature;
import net.sf.saxon.s9api.BuildingContentHandler;
import net.sf.saxon.s9api.SaxonApiException;
import net.sf.saxon.s9api.SaxonApiUncheckedException;
import net.sf.saxon.s9api.Serializer;
import net.sf.saxon.s9api.XdmNode;
import net.sf.saxon.s9api.XmlProcessingError;
import net.sf.saxon.s9api.Xslt30Transformer;
import net.sf.saxon.s9api.XsltCompiler;
import net.sf.saxon.s9api.XsltExecutable;
import org.xml.sax.ContentHandler;

/** A compiled stylesheet. It can read local files, and nothing else; it can write only its result. */
final class Stylesheet {
    /** Saxon remembers every name that it has seen. Past this many characters of them, it is started afresh. */
    private static final long WORN = 2L * Vocabulary.MOST_CHARACTERS;

    private final AtomicLong wear = new AtomicLong();

    private final Path file;
    private final net.sf.saxon.s9api.Processor saxon = new net.sf.saxon.s9api.Processor(false);
    private final XsltExecutable executable;
    private final Set<String> names = ConcurrentHashMap.newKeySet();

    Stylesheet(Path file) {
        this.file = file;
        if (!Files.isRegularFile(file) || !Files.isReadable(file)) {
            throw new IllegalArgumentException("cannot be read: " + file + " is missing or closed to this user");
        }
        saxon.setConfigurationProperty(Feature.ALLOWED_PROTOCOLS, "file");
        List<XmlProcessingError> errors = new ArrayList<>();
        XsltCompiler compiler = saxon.newXsltCompiler();
        compiler.setErrorList(errors);
        try {
            executable = compiler.compile(new StreamSource(file.toFile()));
        } catch (SaxonApiException e) {
            throw new IllegalArgumentException(
                    "does not compile: "
                            + errors.stream()
                                    .filter(error -> !error.isWarning())
                                    .findFirst()
                                    .map(this::describe)
                                    .orElse(Faults.describe(e)),
                    e);
        }
    }

    void hasMet(Set<String> more) {
        more.stream().filter(names::add).forEach(name -> wear.addAndGet(name.length() + 40L));
    }

    Stylesheet renewedIfWorn() {
        return wear.get() > WORN ? new Stylesheet(file) : this;
    }

    BuildingContentHandler newTree() throws SaxonApiException {
        return saxon.newDocumentBuilder().newBuildingContentHandler();
    }

    /** A handler that writes its events as they are, in UTF-8. */
    ContentHandler newCopy(OutputStream result) throws SaxonApiException {
        Serializer copy = saxon.newSerializer(result);
        copy.setOutputProperty(Serializer.Property.METHOD, "xml");
        return copy.getContentHandler();
    }

    /** Writes the result as the stylesheet's {@code xsl:output} says, and returns its content type. */
    String transform(XdmNode document, OutputStream result) throws SaxonApiException {
        Serializer output = executable.load30().newSerializer(result);
        transform(document, output);
        Properties declared = executable
                .getUnderlyingCompiledStylesheet()
                .getPrimarySerializationProperties()
                .getProperties();
        String charset = "; charset=" + declared.getProperty(OutputKeys.ENCODING, "UTF-8");
        return declared.getProperty(
                OutputKeys.MEDIA_TYPE,
                switch (declared.getProperty(OutputKeys.METHOD, "xml")) {
                    case "text" -> "text/plain" + charset;
                    case "html" -> "text/html" + charset;
                    case "json" -> "application/json";
                    default -> "application/xml";
                });
    }

    void transform(XdmNode document, net.sf.saxon.s9api.Destination result) throws SaxonApiException {
        AtomicReference<String> lastWords = new AtomicReference<>();
        Xslt30Transformer transformer = executable.load30();
        // Left alone, each of these prints parts of the payload.
        transformer.setErrorReporter(error -> {});
        transformer.setTraceFunctionDestination(null);
        transformer.setMessageHandler(message -> {
            if (message.isTerminate()) {
                lastWords.set(message.getStringValue());
            }
        });
        transformer.setResultDocumentHandler(uri -> {
            throw new SaxonApiUncheckedException(
                    new SaxonApiException("a map has one result, and takes no xsl:result-document"));
        });
        try {
            transformer.setGlobalContextItem(document);
            transformer.applyTemplates(document, result);
        } catch (SaxonApiException e) {
            throw lastWords.get() == null ? e : new SaxonApiException(lastWords.get());
        }
    }

    private String describe(XmlProcessingError error) {
        net.sf.saxon.s9api.Location place = error.getLocation();
        String module = place == null || place.getSystemId() == null
                ? file.toString()
                : place.getSystemId().replaceFirst("^file:/+", "/");
        return module + (place == null || place.getLineNumber() < 1 ? "" : ", line " + place.getLineNumber()) + ": "
                + error.getMessage().replaceAll("\\s+", " ").replaceFirst("[. ]+$", "");
    }
}
