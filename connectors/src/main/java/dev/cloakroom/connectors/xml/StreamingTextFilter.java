package dev.cloakroom.connectors.xml;

import java.io.OutputStream;
import net.sf.saxon.event.Receiver;
import net.sf.saxon.event.ReceiverOption;
import net.sf.saxon.event.ReceivingContentHandler;
import net.sf.saxon.expr.parser.Loc;
import net.sf.saxon.s9api.Processor;
import net.sf.saxon.s9api.SaxonApiException;
import net.sf.saxon.s9api.Serializer;
import net.sf.saxon.str.StringView;
import net.sf.saxon.trans.XPathException;
import org.xml.sax.SAXException;

/** Passes text directly to the serializer. Saxon's own handler would collect it in memory until the next tag. */
public final class StreamingTextFilter extends SaxLexicalFilter {
    private final Receiver serializer;

    /** Between calls, this holds at most the first half of a surrogate pair, which cannot be encoded alone. */
    private final StringBuilder pending = new StringBuilder();

    /** Returns a handler that writes a document as UTF-8. */
    public static StreamingTextFilter writingTo(Processor saxon, OutputStream result) throws SaxonApiException {
        Serializer copy = saxon.newSerializer(result);
        copy.setOutputProperty(Serializer.Property.METHOD, "xml");
        return new StreamingTextFilter((ReceivingContentHandler) copy.getContentHandler());
    }

    private StreamingTextFilter(ReceivingContentHandler handler) {
        this.serializer = handler.getReceiver();
        setContentHandler(handler);
    }

    @Override
    public void characters(char[] text, int start, int length) throws SAXException {
        if (length == 0) {
            return;
        }
        pending.append(text, start, length);
        int end = pending.length() - (Character.isHighSurrogate(text[start + length - 1]) ? 1 : 0);
        try {
            serializer.characters(StringView.of(pending.substring(0, end)), Loc.NONE, ReceiverOption.NONE);
        } catch (XPathException e) {
            throw new SAXException(e);
        }
        pending.delete(0, end);
    }
}
