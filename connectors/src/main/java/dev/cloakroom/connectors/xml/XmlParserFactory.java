package dev.cloakroom.connectors.xml;

import java.util.Locale;
import javax.xml.XMLConstants;
import javax.xml.parsers.ParserConfigurationException;
import javax.xml.parsers.SAXParserFactory;
import org.xml.sax.SAXException;
import org.xml.sax.XMLReader;

/** Creates SAX parsers that never fetch an external resource. Use them only through {@link BoundedXmlReader}. */
final class XmlParserFactory {
    private XmlParserFactory() {}

    static XMLReader newParser() throws SAXException {
        try {
            XMLReader parser =
                    SAXParserFactory.newDefaultNSInstance().newSAXParser().getXMLReader();
            // XmlErrors recognizes some of the untranslated messages.
            parser.setProperty("http://apache.org/xml/properties/locale", Locale.ROOT);
            parser.setProperty("jdk.xml.cdataChunkSize", "8192");
            parser.setFeature("http://apache.org/xml/features/nonvalidating/load-external-dtd", false);
            parser.setFeature("http://xml.org/sax/features/external-general-entities", false);
            parser.setFeature("http://xml.org/sax/features/external-parameter-entities", false);
            parser.setProperty(XMLConstants.ACCESS_EXTERNAL_DTD, "");
            // The JDK's counters for these limits also grow in a harmless document, for example with every &amp;.
            // EntitySizeLimiter and BoundedXmlReader replace them.
            parser.setProperty("jdk.xml.entityExpansionLimit", "0");
            parser.setProperty("jdk.xml.entityReplacementLimit", "0");
            parser.setProperty("jdk.xml.totalEntitySizeLimit", "0");
            parser.setProperty("jdk.xml.maxGeneralEntitySizeLimit", "0");
            parser.setProperty("jdk.xml.maxElementDepth", "0");
            return parser;
        } catch (ParserConfigurationException e) {
            throw new AssertionError("Every JDK has this parser", e);
        }
    }
}
