package dev.cloakroom.connectors.promote;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.spi.step.StepException;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;

/** Finds the values that JSON pointers name, and stops reading when it has all. It skips the rest without keeping it. */
final class JsonValues {
    private static final JsonFactory PARSERS = JsonFactory.builder()
            // The table of names would grow with the document.
            .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
            .streamReadConstraints(
                    StreamReadConstraints.builder().maxStringLength(64 * 1024).build())
            .build();

    private final JsonParser parser;
    private final int wanted;
    private final Map<String, String> found = new HashMap<>();

    private JsonValues(JsonParser parser, int wanted) {
        this.parser = parser;
        this.wanted = wanted;
    }

    static Map<String, String> find(Map<String, JsonPointer> pointers, InputStream document)
            throws IOException, StepException {
        try (JsonParser parser = PARSERS.createParser(document)) {
            JsonValues values = new JsonValues(parser, pointers.size());
            parser.nextToken();
            values.search(pointers);
            return values.found;
        } catch (StreamConstraintsException e) {
            throw new ProblemException(
                    ErrorCode.TOO_LARGE,
                    "The step promote cannot read the JSON, because a name or a value is too long, or it is nested too deeply.",
                    e);
        } catch (JsonProcessingException e) {
            throw new StepException(
                    "it is not JSON"
                            + (e.getLocation() == null
                                    ? ""
                                    : " at line " + e.getLocation().getLineNr()) + ": "
                            + StringUtils.left(e.getOriginalMessage(), 200),
                    e);
        }
    }

    /** The parser is at the start of a value, and the pointers are relative to that. */
    private void search(Map<String, JsonPointer> pointers) throws IOException, StepException {
        JsonToken start = parser.currentToken();
        if (pointers.isEmpty() || !start.isStructStart()) {
            for (Map.Entry<String, JsonPointer> pointer : pointers.entrySet()) {
                if (pointer.getValue().matches() && start != JsonToken.VALUE_NULL) {
                    found.putIfAbsent(pointer.getKey(), text());
                }
            }
            parser.skipChildren();
            return;
        }
        for (long index = 0; found.size() < wanted && !parser.nextValue().isStructEnd(); index++) {
            String name = start == JsonToken.START_OBJECT ? parser.currentName() : Long.toString(index);
            Map<String, JsonPointer> below = new HashMap<>();
            pointers.forEach((key, pointer) -> {
                if (pointer.matchesProperty(name)) {
                    below.put(key, pointer.tail());
                }
            });
            search(below);
        }
    }

    private String text() throws IOException, StepException {
        if (parser.getText().indexOf('\uFFFD') >= 0) {
            throw new StepException("line " + parser.currentLocation().getLineNr()
                    + " has bytes that are not UTF-8. Save the JSON as UTF-8");
        }
        return parser.getText();
    }
}
