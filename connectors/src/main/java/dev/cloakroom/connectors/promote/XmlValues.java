package dev.cloakroom.connectors.promote;

import dev.cloakroom.connectors.xml.BoundedXmlReader;
import dev.cloakroom.connectors.xml.XmlErrors;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.xml.sax.helpers.DefaultHandler;

/** Finds the first value of each path in an XML document, and stops reading when it has all. */
final class XmlValues extends DefaultHandler {
    private final List<Search> searches = new ArrayList<>();
    private final Map<String, String> found = new HashMap<>();

    /** Ends the parse. */
    private static final class AllFound extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    private XmlValues(Map<String, ElementPath> paths) {
        paths.forEach((key, path) -> searches.add(new Search(key, path)));
    }

    static Map<String, String> find(Map<String, ElementPath> paths, InputStream document) throws IOException {
        XmlValues values = new XmlValues(paths);
        try {
            new BoundedXmlReader(document, XmlErrors.ofStep("promote")).parseOrReject(values);
        } catch (AllFound e) {
            // The rest cannot change a value.
        }
        return values.found;
    }

    @Override
    public void startElement(String uri, String localName, String name, org.xml.sax.Attributes attributes) {
        searches.removeIf(search -> search.enter(localName, attributes));
        stopIfDone();
    }

    @Override
    public void characters(char[] text, int start, int length) {
        searches.forEach(search -> search.append(text, start, length));
    }

    @Override
    public void endElement(String uri, String localName, String name) {
        searches.removeIf(Search::leave);
        stopIfDone();
    }

    private void stopIfDone() {
        if (searches.isEmpty()) {
            throw new AllFound();
        }
    }

    /**
     * An open element.
     *
     * @param candidates has bit N set if a child may match step N
     * @param matches how many children have matched each step
     */
    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    private record Level(long candidates, int[] matches) {}

    /** The search for one path. Its methods return true when it has found its value. */
    private final class Search {
        private final String key;
        private final ElementPath path;
        private final Deque<Level> open = new ArrayDeque<>();
        private final StringBuilder text = new StringBuilder();

        /** The depth of the element whose text is being collected, or 0. */
        private int depthOfText;

        Search(String key, ElementPath path) {
            this.key = key;
            this.path = path;
            open.push(new Level(1, new int[path.steps().size()]));
        }

        boolean enter(String localName, org.xml.sax.Attributes attributes) {
            Level parent = open.element();
            int last = path.steps().size();
            long next = 0;
            for (int i = 0; i < last; i++) {
                ElementPath.Step step = path.steps().get(i);
                if ((parent.candidates() >> i & 1) == 1) {
                    next |= step.isAtAnyDepth() ? 1L << i : 0;
                    if (step.matches(localName, attributes)
                            && (step.position() == 0 || ++parent.matches()[i] == step.position())) {
                        next |= 1L << (i + 1);
                    }
                }
            }
            open.push(new Level(next, new int[next == 0 ? 0 : last]));
            if (depthOfText > 0 || (next >> last & 1) == 0) {
                return false;
            }
            if (path.attribute() == null) {
                depthOfText = open.size();
                return false;
            }
            String value = ElementPath.valueOf(path.attribute(), attributes);
            return value != null && finish(value);
        }

        /** Keeps a little more than a property can have, so that a longer text is refused. */
        void append(char[] characters, int start, int length) {
            for (int i = start; depthOfText > 0 && i < start + length; i++) {
                boolean isBlank = Character.isWhitespace(characters[i]);
                if (isBlank
                        ? !text.isEmpty() && text.length() <= PromoteStep.MAX_VALUE_LENGTH
                        : text.length() <= 2 * PromoteStep.MAX_VALUE_LENGTH) {
                    text.append(characters[i]);
                }
            }
        }

        boolean leave() {
            boolean endsText = depthOfText == open.size();
            open.pop();
            return endsText && finish(text.toString());
        }

        private boolean finish(String value) {
            found.put(key, value.strip());
            return true;
        }
    }
}
