package dev.cloakroom.connectors.xml;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.spi.io.Failures;
import org.apache.commons.lang3.StringUtils;
import org.xml.sax.SAXParseException;

/**
 * Creates the errors that the sender of a document gets.
 *
 * @param prefix the start of each message, before the line number
 * @param reader what reads the document, such as "a map"
 */
public record XmlErrors(ErrorCode code, String prefix, String reader) {
    public static final XmlErrors OF_MAPS =
            new XmlErrors(ErrorCode.MAP_FAILED, "The document cannot be mapped", "a map");

    private static final int MAX_CAUSE_LENGTH = 500;

    public static XmlErrors ofStep(String type) {
        return new XmlErrors(ErrorCode.STEP_FAILED, "The step " + type + " rejected the payload", "the step " + type);
    }

    ProblemException atLine(int line, String cause) {
        return new ProblemException(
                code,
                prefix + " at line " + Math.max(1, line) + ": " + StringUtils.left(cause, MAX_CAUSE_LENGTH) + ".");
    }

    /**
     * Adds advice to the most common syntax errors. SAX has no error codes, so they are recognized by their text, whose
     * language {@link XmlParserFactory} sets. If a text changes, only the advice is lost.
     */
    ProblemException ofSyntaxError(SAXParseException syntax) {
        String cause = Failures.describe(syntax);
        if (cause.contains("[xX][mM][lL]")) {
            cause = "nothing may come before <?xml, not even a blank line";
        } else if (cause.contains("prolog")) {
            cause += ". It is not XML, or not in the encoding that it declares";
        } else if (cause.contains("referenced, but not declared")) {
            cause += ". " + StringUtils.capitalize(reader) + " reads no external DTD,"
                    + " so declare the entity in the document or write the character itself";
        }
        return atLine(syntax.getLineNumber(), cause);
    }
}
