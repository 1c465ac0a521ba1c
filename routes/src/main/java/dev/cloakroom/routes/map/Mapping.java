package dev.cloakroom.routes.map;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.concurrent.Semaphore;
import net.sf.saxon.s9api.BuildingContentHandler;
import net.sf.saxon.s9api.SaxonApiException;
import org.jspecify.annotations.Nullable;
import org.xml.sax.SAXException;

/** An inbox's map. Thread-safe. */
public final class Mapping {

    /** For the whole process, whose heap the documents share. */
    private static final Semaphore RUNNING = new Semaphore(4, true);

    private final @Nullable String each;
    private volatile Stylesheet stylesheet;

    /**
     * Throws {@link IllegalArgumentException} unless the stylesheet compiles.
     *
     * @param each the local name of the elements that are transformed one by one, or null for the whole document
     */
    public Mapping(Path xslt, @Nullable String each) {
        this.stylesheet = new Stylesheet(xslt);
        this.each = each;
    }

    /**
     * Writes the result, and returns its content type.
     *
     * @throws ProblemException {@code map-failed} or {@code too-large}, with the document's line
     */
    public String apply(InputStream document, OutputStream result) throws IOException {
        RUNNING.acquireUninterruptibly();
        try {
            Stylesheet current = stylesheet.renewedIfWorn();
            stylesheet = current;
            Allowance allowance = new Allowance();
            Source source = new Source(document, allowance);
            try (allowance) {
                return each == null ? whole(source, current, result) : oneByOne(source, each, current, result);
            } catch (SAXException | SaxonApiException e) {
                throw source.explain(e);
            } finally {
                current.hasMet(source.names());
            }
        } finally {
            RUNNING.release();
        }
    }

    private static String whole(Source source, Stylesheet stylesheet, OutputStream result)
            throws IOException, SAXException, SaxonApiException {
        BuildingContentHandler tree = stylesheet.newTree();
        source.beginTree("The document", " Set the map's each, to transform it one element at a time.");
        source.parseInto(tree);
        return stylesheet.transform(tree.getDocumentNode(), result);
    }

    private static String oneByOne(Source source, String each, Stylesheet stylesheet, OutputStream result)
            throws IOException, SAXException, SaxonApiException {
        source.parseInto(new Splitter(each, source, stylesheet, stylesheet.newCopy(result)));
        return "application/xml";
    }
}
