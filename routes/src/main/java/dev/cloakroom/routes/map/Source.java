package dev.cloakroom.routes.map;

import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.routes.Faults;
import java.io.IOException;
import java.io.InputStream;
import java.io.UnsupportedEncodingException;
import java.util.Set;
import javax.xml.parsers.ParserConfigurationException;
import javax.xml.parsers.SAXParserFactory;
import net.sf.saxon.s9api.SaxonApiException;
import org.apache.camel.util.StringHelper;
import org.apache.commons.io.function.Uncheck;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.commons.io.input.CloseShieldInputStream;
import org.apache.commons.io.input.ProxyInputStream;
import org.jspecify.annotations.Nullable;
import org.xml.sax.ContentHandler;
import org.xml.sax.InputSource;
import org.xml.sax.Locator;
import org.xml.sax.SAXException;
import org.xml.sax.SAXParseException;
import org.xml.sax.XMLReader;
import org.xml.sax.ext.Locator2;
import org.xml.sax.helpers.LocatorImpl;

/** A sender's document, parsed within bounds: nothing in it can make memory grow, or have anything fetched. */
final class Source extends LexicalFilter {
    private static final int MOST_IN_SCOPE = 256;
    private static final int DEEPEST = 1_000;

    private final BOMInputStream bytes;
    private boolean hasMark;
    private final Vocabulary vocabulary = new Vocabulary();
    private int inScope;
    private Locator place = new LocatorImpl();
    private int depth;

    /** What is being held in memory: a tree, or else whatever the parser is in the middle of. */
    private @Nullable Tree tree;

    private final Allowance allowance;

    private record Tree(String what, int line, String advice) {}

    Source(InputStream document, Allowance allowance) {
        this.allowance = allowance;
        InputStream counted = new ProxyInputStream(CloseShieldInputStream.wrap(document)) {
            @Override
            protected void afterRead(int count) {
                hold(Math.max(count, 0), 0);
            }
        };
        this.bytes =
                Uncheck.get(BOMInputStream.builder().setInputStream(counted).setInclude(true));
    }

    void parseInto(ContentHandler handler) throws IOException, SAXException {
        XMLReader parser = newParser();
        parser.setProperty("http://xml.org/sax/properties/lexical-handler", this);
        hasMark = bytes.hasBOM();
        setParent(parser);
        setContentHandler(handler);
        try {
            parse(new InputSource(bytes));
        } catch (UnsupportedEncodingException e) {
            throw failure(1, "its encoding " + Json.write(String.valueOf(e.getMessage())) + " is not known");
        }
    }

    /** From here to {@link #endTree}, all that is read counts against the limit. */
    void beginTree(String what, String advice) {
        tree = new Tree(what, Math.max(1, place.getLineNumber()), advice);
    }

    void endTree() {
        tree = null;
    }

    Set<String> names() {
        return vocabulary.names();
    }

    /** Why parsing or transforming failed. A failure of the store is thrown as what it is. */
    ProblemException explain(Exception failure) throws IOException {
        for (Throwable link = failure; link != null; link = link.getCause()) {
            if (link instanceof ProblemException refusal) {
                return refusal;
            }
            if (link instanceof SAXParseException syntax && link.equals(failure)) {
                String cause = Faults.describe(syntax)
                        .replaceFirst(".*\\[xX]\\[mM]\\[lL].*", "nothing may come before <?xml, not even a blank line");
                return failure(
                        syntax.getLineNumber(),
                        cause
                                + (cause.contains("prolog")
                                        ? ". It is not XML, or not in the encoding that it declares"
                                        : ""));
            }
            if (link instanceof SaxonApiException saxon && saxon.getErrorCode() != null && !isOfOutput(saxon)) {
                break;
            }
            if (link instanceof IOException store) {
                throw store;
            }
        }
        return failure(
                tree == null ? place.getLineNumber() : tree.line(),
                "the stylesheet fails: " + Faults.describe(failure));
    }

    @Override
    public void setDocumentLocator(Locator locator) {
        place = locator;
    }

    @Override
    public void startDTD(String name, @Nullable String publicId, @Nullable String systemId) {
        throw failure(place.getLineNumber(), "it has a DOCTYPE, which is not taken");
    }

    @Override
    public void fatalError(SAXParseException e) throws SAXParseException {
        throw e;
    }

    @Override
    public void startPrefixMapping(String prefix, String uri) throws SAXException {
        if (++inScope > MOST_IN_SCOPE || !vocabulary.addNamespace(prefix, uri)) {
            throw tooLarge("The document declares too many namespaces");
        }
        // A tree copies all that are in scope for each element that declares one.
        hold(0, 1 + inScope / 4);
        super.startPrefixMapping(prefix, uri);
    }

    @Override
    public void endPrefixMapping(String prefix) throws SAXException {
        inScope--;
        super.endPrefixMapping(prefix);
    }

    @Override
    public void startElement(String uri, String localName, String name, org.xml.sax.Attributes attributes)
            throws SAXException {
        if (++depth > DEEPEST) {
            throw tooLarge("The document nests elements more than " + DEEPEST + " deep");
        }
        if (depth == 1 && place instanceof Locator2 declared) {
            check(declared);
        }
        meet(uri.isEmpty() ? name : uri + " " + name);
        for (int i = 0; i < attributes.getLength(); i++) {
            meet(
                    attributes.getURI(i).isEmpty()
                            ? attributes.getQName(i)
                            : attributes.getURI(i) + " " + attributes.getQName(i));
        }
        pass();
        hold(0, 1 + attributes.getLength());
        super.startElement(uri, localName, name, attributes);
    }

    @Override
    public void endElement(String uri, String localName, String name) throws SAXException {
        depth--;
        super.endElement(uri, localName, name);
        pass();
    }

    @Override
    public void characters(char[] text, int start, int length) throws SAXException {
        pass();
        super.characters(text, start, length);
    }

    @Override
    public void comment(char[] text, int start, int length) throws SAXException {
        pass();
        hold(0, 1);
        super.comment(text, start, length);
    }

    @Override
    public void processingInstruction(String target, String data) throws SAXException {
        meet(target);
        pass();
        hold(0, 1);
        super.processingInstruction(target, data);
    }

    private void check(Locator2 declaration) {
        if (!"1.0".equals(declaration.getXMLVersion())) {
            throw failure(1, "it is not XML 1.0");
        }
        if (hasMark && !"UTF-8".equalsIgnoreCase(declaration.getEncoding())) {
            throw failure(
                    1,
                    "it is saved as UTF-8, with a byte-order mark, but declares the encoding "
                            + declaration.getEncoding());
        }
    }

    private static boolean isOfOutput(SaxonApiException failure) {
        return failure.getErrorCode().getLocalName().equals("SXRD0004");
    }

    /** The parser has handed over what it held. */
    private void pass() {
        if (tree == null) {
            allowance.close();
        }
    }

    private void hold(int moreBytes, int moreNodes) {
        if (!allowance.take(moreBytes, moreNodes)) {
            Tree large = requireNonNullElse(tree, new Tree("A tag or comment", place.getLineNumber(), ""));
            throw new ProblemException(
                    ErrorCode.TOO_LARGE,
                    large.what() + " that starts on line " + large.line() + " is more than a map takes at once: "
                            + (Allowance.MOST_BYTES >> 20) + " MiB, or " + Allowance.MOST_NODES
                            + " elements and attributes." + large.advice());
        }
    }

    private void meet(String name) {
        if (!vocabulary.add(name)) {
            throw tooLarge("The document has too many different names");
        }
    }

    private ProblemException tooLarge(String what) {
        return new ProblemException(
                ErrorCode.TOO_LARGE, what + " by line " + place.getLineNumber() + ", which is more than a map takes.");
    }

    private static ProblemException failure(int line, String cause) {
        return new ProblemException(
                ErrorCode.MAP_FAILED,
                "The document cannot be mapped at line " + Math.max(1, line) + ": "
                        + StringHelper.limitLength(cause, 500) + ".");
    }

    private static XMLReader newParser() throws SAXException {
        try {
            XMLReader parser =
                    SAXParserFactory.newDefaultNSInstance().newSAXParser().getXMLReader();
            parser.setProperty("jdk.xml.cdataChunkSize", "8192");
            // They count every &amp; of a document. With no DOCTYPE, no entity can expand.
            parser.setProperty("jdk.xml.totalEntitySizeLimit", "0");
            parser.setProperty("jdk.xml.maxGeneralEntitySizeLimit", "0");
            parser.setProperty("jdk.xml.maxElementDepth", "0");
            return parser;
        } catch (ParserConfigurationException e) {
            throw new AssertionError("Every JDK has this parser", e);
        }
    }
}
