package dev.cloakroom.routes.map;

import static java.util.Objects.requireNonNullElse;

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

/** Copies a document through, but for the elements of one name: each becomes a document, and is replaced by its result. */
final class Splitter extends LexicalFilter {
    private final String each;
    private final Source source;
    private final Stylesheet stylesheet;
    private final ContentHandler output;

    private final NamespaceSupport inScope = new NamespaceSupport();

    /** Those of the element that comes next. */
    private final Map<String, String> declared = new LinkedHashMap<>();

    private @Nullable BuildingContentHandler tree;
    private int depth;
    private int depthOfTree;

    Splitter(String each, Source source, Stylesheet stylesheet, ContentHandler output) {
        this.each = each;
        this.source = source;
        this.stylesheet = stylesheet;
        this.output = output;
        setContentHandler(output);
    }

    @Override
    public void startPrefixMapping(String prefix, String uri) {
        declared.put(prefix, uri);
    }

    @Override
    public void endPrefixMapping(String prefix) {}

    @Override
    public void startElement(String uri, String localName, String name, org.xml.sax.Attributes attributes)
            throws SAXException {
        depth++;
        inScope.pushContext();
        declared.forEach(inScope::declarePrefix);
        if (tree == null && localName.equals(each)) {
            beginTree();
        }
        for (Map.Entry<String, String> namespace : declared.entrySet()) {
            super.startPrefixMapping(namespace.getKey(), namespace.getValue());
        }
        declared.clear();
        super.startElement(uri, localName, name, attributes);
    }

    @Override
    public void endElement(String uri, String localName, String name) throws SAXException {
        super.endElement(uri, localName, name);
        inScope.popContext();
        if (tree != null && depth == depthOfTree) {
            replace(tree);
        }
        depth--;
    }

    private void beginTree() throws SAXException {
        try {
            tree = stylesheet.newTree();
        } catch (SaxonApiException e) {
            throw new SAXException(e);
        }
        depthOfTree = depth;
        source.beginTree("The element " + each, " Choose a smaller one for the map's each.");
        setContentHandler(tree);
        startDocument();
        Collections.list(inScope.getPrefixes()).forEach(prefix -> declared.put(prefix, inScope.getURI(prefix)));
        declared.put("", requireNonNullElse(inScope.getURI(""), ""));
    }

    private void replace(BuildingContentHandler element) throws SAXException {
        endDocument();
        try {
            stylesheet.transformRecord(element.getDocumentNode(), new SAXDestination(new Result(depth == 1)));
        } catch (SaxonApiException e) {
            throw new SAXException(e);
        }
        tree = null;
        source.endTree();
        setContentHandler(output);
    }

    /** Takes the result of one element into the output. */
    private final class Result extends LexicalFilter {
        private final boolean isRoot;
        private boolean hasDefaultNamespace;
        private int level;
        private int elements;

        Result(boolean isRoot) {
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
                    // It would otherwise fall into that of the element around it.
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
