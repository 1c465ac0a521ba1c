package dev.cloakroom.connectors.xslt;

import dev.cloakroom.connectors.xml.BoundedXmlReader;
import dev.cloakroom.connectors.xml.SaxLexicalFilter;
import java.nio.CharBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;
import org.xml.sax.Attributes;
import org.xml.sax.SAXException;

/**
 * Rejects a document whose records do not have the element name that {@code each} sets. They would otherwise be copied
 * to the result without being mapped.
 */
final class MissingRecordsCheck extends SaxLexicalFilter {
    private final String each;
    private final boolean allowNoRecords;
    private final BoundedXmlReader source;

    /** For each open element whose name differs from {@code each} only in case, the number of records before it. */
    private final Deque<Long> recordsBefore = new ArrayDeque<>();

    private String root = "";
    private @Nullable String firstContent;
    private long records;
    private int openRecords;

    MissingRecordsCheck(String each, boolean allowNoRecords, BoundedXmlReader source) {
        this.each = each;
        this.allowNoRecords = allowNoRecords;
        this.source = source;
    }

    @Override
    public void startElement(String uri, String localName, String name, Attributes attributes) throws SAXException {
        if (root.isEmpty()) {
            root = name;
        } else if (firstContent == null) {
            firstContent = "<" + name + ">";
        }
        if (localName.equals(each)) {
            records++;
            openRecords++;
        } else if (differsOnlyInCase(localName)) {
            recordsBefore.push(records);
        }
        super.startElement(uri, localName, name, attributes);
    }

    @Override
    public void endElement(String uri, String localName, String name) throws SAXException {
        if (localName.equals(each)) {
            openRecords--;
        } else if (differsOnlyInCase(localName) && recordsBefore.pop() == records) {
            throw source.failureAtCurrentLine("it has the element <" + name + ">, but the map's each is " + each
                    + ". XML names are case-sensitive");
        }
        super.endElement(uri, localName, name);
    }

    @Override
    public void characters(char[] text, int start, int length) throws SAXException {
        if (firstContent == null
                && !CharBuffer.wrap(text, start, length).chars().allMatch(Character::isWhitespace)) {
            firstContent = "text";
        }
        super.characters(text, start, length);
    }

    @Override
    public void endDocument() throws SAXException {
        if (records == 0 && firstContent != null && !allowNoRecords) {
            throw source.failureAtCurrentLine(
                    "it has no element <" + each + ">, so nothing would be mapped. Its root <" + root
                            + "> begins with " + firstContent
                            + ". Correct the map's each, or set allowNoRecords if such documents are expected");
        }
        super.endDocument();
    }

    private boolean differsOnlyInCase(String localName) {
        return openRecords == 0 && localName.equalsIgnoreCase(each);
    }
}
