package dev.cloakroom.connectors.xslt;

import dev.cloakroom.connectors.xml.StreamingTextFilter;
import dev.cloakroom.spi.io.Failures;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import javax.xml.transform.OutputKeys;
import javax.xml.transform.stream.StreamSource;
import net.sf.saxon.Configuration;
import net.sf.saxon.lib.ChainedResourceResolver;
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
import net.sf.saxon.trans.XPathException;
import org.jspecify.annotations.Nullable;
import org.xml.sax.ContentHandler;

/** A compiled stylesheet. It can read only local files, and can write only its result. */
final class Stylesheet {
    private final net.sf.saxon.s9api.Processor saxon = new net.sf.saxon.s9api.Processor(false);
    private final XsltExecutable executable;
    private final UnmatchedTemplateCheck templates;

    /** Compiles the stored copy, because the files on disk may have changed since it was made. */
    Stylesheet(StylesheetFiles files) {
        this(files.main(), files.contents()::get);
    }

    private Stylesheet(String main, Function<String, byte @Nullable []> contents) {
        saxon.setConfigurationProperty(Feature.ALLOWED_PROTOCOLS, "file");
        Configuration configuration = saxon.getUnderlyingConfiguration();
        configuration.setResourceResolver(new ChainedResourceResolver(
                request -> request.uri == null ? null : source(request.uri, contents),
                configuration.getResourceResolver()));
        List<XmlProcessingError> errors = new ArrayList<>();
        XsltCompiler compiler = saxon.newXsltCompiler();
        compiler.setErrorList(errors);
        try {
            executable = compiler.compile(source(main, contents));
            templates = new UnmatchedTemplateCheck(
                    executable.load30().getUnderlyingController().getInitialMode());
        } catch (SaxonApiException | XPathException e) {
            throw new IllegalArgumentException(
                    "does not compile: "
                            + errors.stream()
                                    .filter(error -> !error.isWarning())
                                    .findFirst()
                                    .map(error -> describe(error, main))
                                    .orElse(Failures.describe(e)),
                    e);
        }
    }

    /** Checks that a stylesheet compiles, and returns a copy of each file that the compiler has read. */
    static StylesheetFiles read(Path file) {
        String main = file.toAbsolutePath().toFile().toURI().toString();
        Map<String, byte[]> contents = new HashMap<>();
        Function<String, byte @Nullable []> copying = uri -> contents.computeIfAbsent(uri, Stylesheet::readLocalFile);
        if (copying.apply(main) == null) {
            throw new IllegalArgumentException("cannot be read: " + file + " is missing or unreadable");
        }
        var unused = new Stylesheet(main, copying);
        return new StylesheetFiles(main, Map.copyOf(contents));
    }

    /**
     * Returns null for anything but a readable local file. Saxon then resolves the URI itself, or reports the error.
     */
    private static byte @Nullable [] readLocalFile(String uri) {
        try {
            return uri.startsWith("file:") ? Files.readAllBytes(Path.of(URI.create(uri))) : null;
        } catch (IOException | IllegalArgumentException e) {
            return null;
        }
    }

    private static @Nullable StreamSource source(String uri, Function<String, byte @Nullable []> contents) {
        byte[] bytes = contents.apply(uri);
        return bytes == null ? null : new StreamSource(new ByteArrayInputStream(bytes), uri);
    }

    BuildingContentHandler newTreeBuilder() throws SaxonApiException {
        return saxon.newDocumentBuilder().newBuildingContentHandler();
    }

    /** Returns a handler that serializes its events unchanged, in UTF-8. */
    ContentHandler newCopyHandler(OutputStream result) throws SaxonApiException {
        return StreamingTextFilter.writingTo(saxon, result);
    }

    /** Writes the result as the stylesheet's {@code xsl:output} says, and returns its content type. */
    String transformDocument(XdmNode document, boolean allowNoRecords, OutputStream result) throws SaxonApiException {
        templates.requireSameNamespace(document);
        if (!allowNoRecords && !UnmatchedTemplateCheck.isEmpty(document)) {
            templates.requireAnyTemplate(document, ". Set the map's allowNoRecords if such documents are expected");
        }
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

    /** Transforms one of the elements that {@code each} names, given as a document of its own. */
    void transformRecord(XdmNode record, net.sf.saxon.s9api.Destination result) throws SaxonApiException {
        templates.requireSameNamespace(record);
        templates.requireAnyTemplate(record, "");
        transform(record, result);
    }

    private void transform(XdmNode document, net.sf.saxon.s9api.Destination result) throws SaxonApiException {
        AtomicReference<String> terminateMessage = new AtomicReference<>();
        Xslt30Transformer transformer = executable.load30();
        // By default, each of these prints parts of the payload.
        transformer.setErrorReporter(error -> {});
        transformer.setTraceFunctionDestination(null);
        transformer.setMessageHandler(message -> {
            if (message.isTerminate()) {
                terminateMessage.set(message.getStringValue());
            }
        });
        transformer.setResultDocumentHandler(uri -> {
            throw new SaxonApiUncheckedException(
                    new SaxonApiException("a map has one result, so xsl:result-document is not allowed"));
        });
        try {
            transformer.setGlobalContextItem(document);
            transformer.applyTemplates(templates.startNode(document), result);
        } catch (SaxonApiException e) {
            throw terminateMessage.get() == null ? e : new SaxonApiException(terminateMessage.get());
        }
    }

    private static String describe(XmlProcessingError error, String main) {
        net.sf.saxon.s9api.Location location = error.getLocation();
        String module = (location == null || location.getSystemId() == null ? main : location.getSystemId())
                .replaceFirst("^file:/+", "/");
        return module + (location == null || location.getLineNumber() < 1 ? "" : ", line " + location.getLineNumber())
                + ": " + error.getMessage().replaceAll("\\s+", " ").replaceFirst("[. ]+$", "");
    }
}
