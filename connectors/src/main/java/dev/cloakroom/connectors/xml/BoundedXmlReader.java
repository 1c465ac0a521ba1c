package dev.cloakroom.connectors.xml;

import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.spi.io.Failures;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import org.apache.commons.io.input.ProxyInputStream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;
import org.xml.sax.ContentHandler;
import org.xml.sax.InputSource;
import org.xml.sax.Locator;
import org.xml.sax.SAXException;
import org.xml.sax.SAXParseException;
import org.xml.sax.XMLReader;
import org.xml.sax.ext.Locator2;
import org.xml.sax.helpers.LocatorImpl;

/**
 * Parses a sender's XML document within fixed limits. Nothing in the document can make memory use grow without limit,
 * or make the parser fetch an external resource.
 */
public final class BoundedXmlReader extends SaxLexicalFilter {
    private static final int MAX_NAMESPACES_IN_SCOPE = 256;
    private static final int MAX_DEPTH = 1_000;

    /** The size that each entity reference counts as, so that references to empty entities are limited too. */
    private static final int REFERENCE_SIZE = 20;

    /** Entities may make a document this many times larger, beyond {@link XmlMemoryBudget#MAX_BYTES}. */
    private static final int MAX_EXPANSION = 10;

    private final InputStream bytes;
    private final XmlErrors errors;
    private long bytesRead;
    private long charactersParsed;
    private boolean inDoctype;
    private final XmlNameLimiter nameLimiter = new XmlNameLimiter();
    private int namespacesInScope;
    private Locator locator = new LocatorImpl();
    private int depth;

    /** The tree that is being built in memory. If null, only the parser's current token is in memory. */
    private @Nullable Tree tree;

    private final XmlMemoryBudget memoryBudget = new XmlMemoryBudget();

    private record Tree(String what, int line, String advice) {}

    public BoundedXmlReader(InputStream document, XmlErrors errors) {
        this.errors = errors;
        this.bytes = new ProxyInputStream(document) {
            @Override
            protected void afterRead(int count) {
                bytesRead += Math.max(count, 0);
                countMemory(Math.max(count, 0), 0);
            }
        };
    }

    public void parseInto(ContentHandler handler) throws IOException, SAXException {
        XMLReader parser = XmlParserFactory.newParser();
        parser.setProperty("http://xml.org/sax/properties/lexical-handler", this);
        parser.setProperty("http://xml.org/sax/properties/declaration-handler", new EntitySizeLimiter());
        setParent(parser);
        setContentHandler(handler);
        DocumentDecoder decoder = new DocumentDecoder(bytes, errors);
        try {
            parse(new InputSource(decoder.open()));
        } catch (CharacterCodingException e) {
            throw failureAtCurrentLine(decoder.describeInvalidBytes());
        }
    }

    /** Like {@link #parseInto}, but reports a syntax error as an error for the sender. */
    public void parseOrReject(ContentHandler handler) throws IOException {
        try {
            parseInto(handler);
        } catch (SAXParseException e) {
            throw errors.ofSyntaxError(e);
        } catch (SAXException e) {
            throw new IOException(e);
        }
    }

    /** Starts a tree. Everything that is read until {@link #endTree} counts against the memory limit. */
    public void beginTree(String what, String advice) {
        tree = new Tree(what, Math.max(1, locator.getLineNumber()), advice);
    }

    public Locator locator() {
        return locator;
    }

    public void endTree() {
        tree = null;
    }

    /** Returns an error that rejects the document at the line that is being parsed. */
    public ProblemException failureAtCurrentLine(String cause) {
        return errors.atLine(locator.getLineNumber(), cause);
    }

    /** Turns a failure of the parser or the stylesheet into an error for the sender. */
    public ProblemException toProblem(Throwable failure) {
        ProblemException problem = ExceptionUtils.throwableOfType(failure, ProblemException.class);
        if (problem != null) {
            return problem;
        }
        if (failure instanceof SAXParseException syntax) {
            return errors.ofSyntaxError(syntax);
        }
        return errors.atLine(
                tree == null ? locator.getLineNumber() : tree.line(),
                "the stylesheet fails: " + Failures.describe(failure));
    }

    @Override
    public void setDocumentLocator(Locator locator) {
        this.locator = locator;
    }

    @Override
    public void startDTD(String name, @Nullable String publicId, @Nullable String systemId) {
        inDoctype = true;
    }

    @Override
    public void endDTD() {
        inDoctype = false;
    }

    @Override
    public void startEntity(String name) {
        countExpanded(REFERENCE_SIZE);
    }

    @Override
    public void skippedEntity(String name) {
        // A parameter entity holds only declarations. The parser reports each entity that is then missing.
        if (!name.startsWith("%")) {
            throw failureAtCurrentLine("it needs the external entity " + name + ", but " + errors.reader()
                    + " never fetches external entities");
        }
    }

    @Override
    public void fatalError(SAXParseException e) throws SAXParseException {
        throw e;
    }

    @Override
    public void startPrefixMapping(String prefix, String uri) throws SAXException {
        if (++namespacesInScope > MAX_NAMESPACES_IN_SCOPE || !nameLimiter.addNamespace(prefix, uri)) {
            throw tooLarge("The document declares too many namespaces");
        }
        // For each element that declares a namespace, a tree copies all the namespaces that are in scope.
        countMemory(0, 1 + namespacesInScope / 4);
        super.startPrefixMapping(prefix, uri);
    }

    @Override
    public void endPrefixMapping(String prefix) throws SAXException {
        namespacesInScope--;
        super.endPrefixMapping(prefix);
    }

    @Override
    public void startElement(String uri, String localName, String name, org.xml.sax.Attributes attributes)
            throws SAXException {
        if (++depth > MAX_DEPTH) {
            throw tooLarge("The document nests elements more than " + MAX_DEPTH + " deep");
        }
        if (depth == 1 && locator instanceof Locator2 declared && !"1.0".equals(declared.getXMLVersion())) {
            throw errors.atLine(1, "it is not XML 1.0");
        }
        countExpanded(name.length());
        countName(uri.isEmpty() ? name : uri + " " + name);
        for (int i = 0; i < attributes.getLength(); i++) {
            // Defaults from the DOCTYPE count too, since they also make the document larger than its bytes.
            countExpanded(attributes.getValue(i).length());
            countName(
                    attributes.getURI(i).isEmpty()
                            ? attributes.getQName(i)
                            : attributes.getURI(i) + " " + attributes.getQName(i));
        }
        releaseToken();
        countMemory(0, 1 + attributes.getLength());
        super.startElement(uri, localName, name, attributes);
    }

    @Override
    public void endElement(String uri, String localName, String name) throws SAXException {
        depth--;
        super.endElement(uri, localName, name);
        releaseToken();
    }

    @Override
    public void characters(char[] text, int start, int length) throws SAXException {
        countExpanded(length);
        releaseToken();
        super.characters(text, start, length);
    }

    @Override
    public void ignorableWhitespace(char[] text, int start, int length) throws SAXException {
        characters(text, start, length);
    }

    @Override
    public void comment(char[] text, int start, int length) throws SAXException {
        if (inDoctype) {
            return;
        }
        countExpanded(length);
        releaseToken();
        countMemory(0, 1);
        super.comment(text, start, length);
    }

    @Override
    public void processingInstruction(String target, String data) throws SAXException {
        countName(target);
        countExpanded(target.length() + data.length());
        releaseToken();
        countMemory(0, 1);
        super.processingInstruction(target, data);
    }

    private void countExpanded(int characters) {
        charactersParsed += characters;
        if (charactersParsed > XmlMemoryBudget.MAX_BYTES + MAX_EXPANSION * bytesRead) {
            throw tooLarge("The document's entities make it over " + MAX_EXPANSION + " times larger");
        }
    }

    /** Resets the memory count once the parser has passed on its current token, unless a tree keeps the token. */
    private void releaseToken() {
        if (tree == null) {
            memoryBudget.reset();
        }
    }

    private void countMemory(int moreBytes, int moreNodes) {
        if (!memoryBudget.add(moreBytes, moreNodes)) {
            Tree oversized = requireNonNullElse(
                    tree, new Tree("A tag, comment, processing instruction or DOCTYPE", locator.getLineNumber(), ""));
            throw new ProblemException(
                    ErrorCode.TOO_LARGE,
                    oversized.what() + " that starts on line " + oversized.line()
                            + " exceeds what " + errors.reader() + " can hold in memory: "
                            + (XmlMemoryBudget.MAX_BYTES >> 20) + " MiB, or " + XmlMemoryBudget.MAX_NODES
                            + " elements and attributes." + oversized.advice());
        }
    }

    private void countName(String name) {
        if (!nameLimiter.add(name)) {
            throw tooLarge("The document has too many different names");
        }
    }

    private ProblemException tooLarge(String what) {
        return new ProblemException(
                ErrorCode.TOO_LARGE,
                what + " by line " + locator.getLineNumber() + ", which exceeds " + errors.reader() + "'s limit.");
    }
}
