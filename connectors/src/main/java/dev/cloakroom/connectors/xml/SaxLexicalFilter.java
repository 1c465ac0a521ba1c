package dev.cloakroom.connectors.xml;

import org.jspecify.annotations.Nullable;
import org.xml.sax.SAXException;
import org.xml.sax.ext.LexicalHandler;
import org.xml.sax.helpers.XMLFilterImpl;

/** A SAX filter that also forwards comments. */
public abstract class SaxLexicalFilter extends XMLFilterImpl implements LexicalHandler {
    @Override
    public void comment(char[] text, int start, int length) throws SAXException {
        if (getContentHandler() instanceof LexicalHandler next) {
            next.comment(text, start, length);
        }
    }

    @Override
    public void startDTD(String name, @Nullable String publicId, @Nullable String systemId) {}

    @Override
    public void endDTD() {}

    @Override
    public void startEntity(String name) {}

    @Override
    public void endEntity(String name) {}

    @Override
    public void startCDATA() {}

    @Override
    public void endCDATA() {}
}
