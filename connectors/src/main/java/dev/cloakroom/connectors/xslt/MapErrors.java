package dev.cloakroom.connectors.xslt;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.spi.io.Failures;
import org.apache.commons.lang3.StringUtils;
import org.xml.sax.SAXParseException;

/** Creates the {@code map-failed} errors that a sender gets. */
final class MapErrors {
    private static final int MAX_CAUSE_LENGTH = 500;

    private MapErrors() {}

    static ProblemException atLine(int line, String cause) {
        return new ProblemException(
                ErrorCode.MAP_FAILED,
                "The document cannot be mapped at line " + Math.max(1, line) + ": "
                        + StringUtils.left(cause, MAX_CAUSE_LENGTH) + ".");
    }

    /**
     * Adds advice to the most common syntax errors. SAX has no error codes, so they are recognized by their text, whose
     * language {@link XmlParserFactory} sets. If a text changes, only the advice is lost.
     */
    static ProblemException ofSyntaxError(SAXParseException syntax) {
        String cause = Failures.describe(syntax);
        if (cause.contains("[xX][mM][lL]")) {
            cause = "nothing may come before <?xml, not even a blank line";
        } else if (cause.contains("prolog")) {
            cause += ". It is not XML, or not in the encoding that it declares";
        } else if (cause.contains("referenced, but not declared")) {
            cause += ". A map reads no external DTD,"
                    + " so declare the entity in the document or write the character itself";
        }
        return atLine(syntax.getLineNumber(), cause);
    }
}
