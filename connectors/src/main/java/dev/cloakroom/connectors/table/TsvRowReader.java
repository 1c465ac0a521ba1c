package dev.cloakroom.connectors.table;

import java.io.IOException;
import java.io.Reader;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads rows that end in LF or CRLF, with no quoting and no escapes. */
final class TsvRowReader implements RowReader {
    static final String CR_ALONE =
            "the file's lines end in CR alone, which TSV treats as text. Use LF or CRLF line endings.";

    private final Reader text;
    private final char delimiter;
    private final char[] buffer = new char[MAX_ROW_LENGTH + "\r\n".length()];
    private int start;
    private int end;
    private long line;

    TsvRowReader(Reader text, char delimiter, long linesBefore) {
        this.line = linesBefore;
        this.text = text;
        this.delimiter = delimiter;
    }

    @Override
    public @Nullable Row next(int width) throws IOException, BadDataException {
        line++;
        int length = 0;
        while ((start + length < end || fill()) && buffer[start + length] != '\n') {
            length++;
        }
        boolean hasLineFeed = start + length < end;
        if (!hasLineFeed && length == 0) {
            return null;
        }
        String rawLine = new String(buffer, start, hasLineFeed ? length + 1 : length);
        String content = rawLine.substring(0, length > 0 && buffer[start + length - 1] == '\r' ? length - 1 : length);
        start += rawLine.length();
        if (line == 1 && !hasLineFeed && content.indexOf('\r') >= 0) {
            throw BadDataException.inFile(line, null, CR_ALONE);
        }
        if (content.length() > MAX_ROW_LENGTH) {
            throw BadDataException.inFile(
                    line, null, "it has more than " + MAX_ROW_LENGTH + " characters, which is the maximum for a line.");
        }
        return new Row(line, split(content, width), new BitSet(0), rawLine);
    }

    private List<String> split(String content, int width) {
        List<String> fields = new ArrayList<>();
        int from = 0;
        for (int to = content.indexOf(delimiter);
                to >= 0 && fields.size() < width - 1;
                to = content.indexOf(delimiter, from)) {
            fields.add(content.substring(from, to));
            from = to + 1;
        }
        fields.add(content.substring(from));
        return fields;
    }

    /** Reads more text. Returns false at the end of the file, and when one line fills the whole buffer. */
    private boolean fill() throws IOException {
        if (start > 0) {
            System.arraycopy(buffer, start, buffer, 0, end - start);
            end -= start;
            start = 0;
        }
        int count = end == buffer.length ? -1 : text.read(buffer, end, buffer.length - end);
        end += Math.max(count, 0);
        return count > 0;
    }
}
