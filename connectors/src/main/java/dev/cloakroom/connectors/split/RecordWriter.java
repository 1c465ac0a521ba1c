package dev.cloakroom.connectors.split;

import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.connectors.common.FieldTemplate;
import dev.cloakroom.connectors.xml.SaxLexicalFilter;
import dev.cloakroom.connectors.xml.StreamingTextFilter;
import dev.cloakroom.spi.step.StepException;
import dev.cloakroom.spi.step.StepOutput;
import java.io.IOException;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import net.sf.saxon.s9api.Processor;
import net.sf.saxon.s9api.SaxonApiException;
import org.jspecify.annotations.Nullable;
import org.xml.sax.SAXException;
import org.xml.sax.helpers.NamespaceSupport;

/** Writes each record as a document of its own, with the namespaces that it has inherited. It drops what is outside the records. */
final class RecordWriter extends SaxLexicalFilter {
    private final String each;
    private final Processor saxon;
    private final @Nullable String documentName;
    private final StepOutput output;
    private final NamespaceSupport inScope = new NamespaceSupport();

    /** The namespace declarations of the next element. */
    private final Map<String, String> pendingNamespaces = new LinkedHashMap<>();

    private int depthInRecord;
    private int count;

    RecordWriter(String each, Processor saxon, @Nullable String documentName, StepOutput output) {
        this.each = each;
        this.saxon = saxon;
        this.documentName = documentName;
        this.output = output;
    }

    int count() {
        return count;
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
        inScope.pushContext();
        pendingNamespaces.forEach(inScope::declarePrefix);
        if (depthInRecord > 0 || localName.equals(each)) {
            if (depthInRecord++ == 0) {
                beginRecord();
            }
            for (Map.Entry<String, String> namespace : pendingNamespaces.entrySet()) {
                super.startPrefixMapping(namespace.getKey(), namespace.getValue());
            }
            super.startElement(uri, localName, name, attributes);
        }
        pendingNamespaces.clear();
    }

    @Override
    public void endElement(String uri, String localName, String name) throws SAXException {
        inScope.popContext();
        super.endElement(uri, localName, name);
        if (depthInRecord > 0 && --depthInRecord == 0) {
            endDocument();
            setContentHandler(null);
        }
    }

    private void beginRecord() throws SAXException {
        count++;
        try {
            output.nextResult();
            if (documentName != null) {
                output.setName(FieldTemplate.stem(documentName) + "-" + count + FieldTemplate.extension(documentName));
            }
            output.setContentType("application/xml");
            output.setProperty("index", Integer.toString(count));
            setContentHandler(StreamingTextFilter.writingTo(saxon, output.bytes()));
        } catch (IOException | StepException | SaxonApiException e) {
            throw new SAXException(e);
        }
        startDocument();
        Collections.list(inScope.getPrefixes())
                .forEach(prefix -> pendingNamespaces.put(prefix, inScope.getURI(prefix)));
        pendingNamespaces.put("", requireNonNullElse(inScope.getURI(""), ""));
    }
}
