package dev.cloakroom.connectors.xslt;

import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.connectors.xml.BoundedXmlReader;
import dev.cloakroom.connectors.xml.SaxLexicalFilter;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import net.sf.saxon.s9api.BuildingContentHandler;
import net.sf.saxon.s9api.SAXDestination;
import net.sf.saxon.s9api.SaxonApiException;
import org.jspecify.annotations.Nullable;
import org.xml.sax.ContentHandler;
import org.xml.sax.Locator;
import org.xml.sax.SAXException;
import org.xml.sax.helpers.NamespaceSupport;

/**
 * Copies a document to the output, except for the elements that {@code each} names. Each of those is transformed as a
 * separate document, and is replaced by its result.
 */
final class XmlSplitter extends SaxLexicalFilter {
    private final String each;
    private final BoundedXmlReader source;
    private final Stylesheet stylesheet;
    private final ContentHandler output;

    private final NamespaceSupport inScope = new NamespaceSupport();

    /** The namespace declarations of the next element. */
    private final Map<String, String> pendingNamespaces = new LinkedHashMap<>();

    private @Nullable BuildingContentHandler tree;
    private int depth;
    private int depthOfTree;

    XmlSplitter(String each, BoundedXmlReader source, Stylesheet stylesheet, ContentHandler output) {
        this.each = each;
        this.source = source;
        this.stylesheet = stylesheet;
        this.output = output;
        setContentHandler(output);
    }

    @Override
    public void startPrefixMapping(String prefix, String uri) {
        pendingNamespaces.put(prefix, uri);
    }

    @Override
    public void endPrefixMapping(String prefix) {}

    @Override
    public void startElement(String uri, String localName, String name, org.xml.sax.Attributes attributes)
            throws SAXException {
        depth++;
        inScope.pushContext();
        pendingNamespaces.forEach(inScope::declarePrefix);
        if (tree == null && localName.equals(each)) {
            beginTree();
        }
        for (Map.Entry<String, String> namespace : pendingNamespaces.entrySet()) {
            super.startPrefixMapping(namespace.getKey(), namespace.getValue());
        }
        pendingNamespaces.clear();
        super.startElement(uri, localName, name, attributes);
    }

    @Override
    public void endElement(String uri, String localName, String name) throws SAXException {
        super.endElement(uri, localName, name);
        inScope.popContext();
        if (tree != null && depth == depthOfTree) {
            transformTree(tree);
        }
        depth--;
    }

    private void beginTree() throws SAXException {
        try {
            tree = stylesheet.newTreeBuilder();
        } catch (SaxonApiException e) {
            throw new SAXException(e);
        }
        depthOfTree = depth;
        source.beginTree("The element " + each, " Choose a smaller element for the map's each.");
        setContentHandler(tree);
        startDocument();
        Collections.list(inScope.getPrefixes())
                .forEach(prefix -> pendingNamespaces.put(prefix, inScope.getURI(prefix)));
        pendingNamespaces.put("", requireNonNullElse(inScope.getURI(""), ""));
    }

    private void transformTree(BuildingContentHandler element) throws SAXException {
        endDocument();
        try {
            stylesheet.transformRecord(element.getDocumentNode(), new SAXDestination(new ResultFilter(depth == 1)));
        } catch (SaxonApiException e) {
            throw new SAXException(e);
        }
        tree = null;
        source.endTree();
        setContentHandler(output);
    }

    /** Writes the transformation result of one element to the output. */
    private final class ResultFilter extends SaxLexicalFilter {
        private final boolean isRoot;
        private boolean hasDefaultNamespace;
        private int level;
        private int elements;

        ResultFilter(boolean isRoot) {
            this.isRoot = isRoot;
            setContentHandler(output);
        }

        @Override
        public void setDocumentLocator(Locator locator) {}

        @Override
        public void startDocument() {}

        @Override
        public void endDocument() throws SAXException {
            if (isRoot && elements != 1) {
                throw new SAXException("the document's root must become one element");
            }
        }

        @Override
        public void startPrefixMapping(String prefix, String uri) throws SAXException {
            hasDefaultNamespace |= prefix.isEmpty();
            super.startPrefixMapping(prefix, uri);
        }

        @Override
        public void startElement(String uri, String localName, String name, org.xml.sax.Attributes attributes)
                throws SAXException {
            if (level++ == 0) {
                elements++;
                if (!hasDefaultNamespace) {
                    // The element would otherwise inherit the default namespace of its parent.
                    super.startPrefixMapping("", "");
                }
            }
            super.startElement(uri, localName, name, attributes);
        }

        @Override
        public void endElement(String uri, String localName, String name) throws SAXException {
            level--;
            hasDefaultNamespace = false;
            super.endElement(uri, localName, name);
        }
    }
}
