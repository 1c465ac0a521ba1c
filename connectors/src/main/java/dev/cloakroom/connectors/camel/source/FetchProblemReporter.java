package dev.cloakroom.connectors.camel.source;

import dev.cloakroom.connectors.camel.CamelUri;
import dev.cloakroom.connectors.watch.SourceWarning;
import dev.cloakroom.spi.Warnings;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reports the problems of a Camel source in the log and in the node's status. Each text is the rest of a sentence that
 * starts with the inbox's name.
 */
final class FetchProblemReporter {
    private static final Logger LOG = LoggerFactory.getLogger(FetchProblemReporter.class);

    private final String inbox;
    private final CamelUri uri;
    private final SourceWarning warning;

    FetchProblemReporter(String inbox, CamelUri uri, Warnings warnings) {
        this.inbox = inbox;
        this.uri = uri;
        this.warning = new SourceWarning(warnings, "from " + inbox);
    }

    void log(String text) {
        LOG.warn("{}", sentence(text));
    }

    /** Shows the text in the status from the end of this poll until the end of the next. */
    void showInStatus(String text) {
        warning.add(sentence(text));
    }

    void logAndShowInStatus(String text) {
        log(text);
        showInStatus(text);
    }

    void endPoll() {
        warning.publish();
    }

    void endFailedPoll(Exception cause) {
        showInStatus("cannot poll " + uri + ": " + describe(cause) + ".");
        endPoll();
    }

    void clearStatus() {
        warning.clear();
    }

    /** Describes a failure without the secrets of the URI. */
    String describe(Exception failure) {
        return uri.describe(failure);
    }

    private String sentence(String text) {
        return "Inbox " + inbox + " " + text;
    }
}
