package dev.cloakroom.routes.outlet.table;

import java.io.IOException;
import java.io.Reader;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Lines that end in LF or CRLF, with no quoting and no escapes. */
final class TsvRows implements Rows {
    static final String CR_ALONE = "the file's lines end in CR alone, which is text here. Have them end in LF or CRLF.";

    private final Reader text;
    private final char delimiter;
    private final char[] buffer = new char[LONGEST + "\r\n".length()];
    private int start;
    private int end;
    private long line;

    TsvRows(Reader text, char delimiter, long linesBefore) {
        this.line = linesBefore;
        this.text = text;
        this.delimiter = delimiter;
    }

    @Override
    public @Nullable Row next(int width) throws IOException, BadData {
        line++;
        int length = 0;
        while ((start + length < end || fill()) && buffer[start + length] != '\n') {
            length++;
        }
        boolean isEnded = start + length < end;
        if (!isEnded && length == 0) {
            return null;
        }
        String written = new String(buffer, start, isEnded ? length + 1 : length);
        String whole = written.substring(0, length > 0 && buffer[start + length - 1] == '\r' ? length - 1 : length);
        start += written.length();
        if (line == 1 && !isEnded && whole.indexOf('\r') >= 0) {
            throw BadData.inFile(line, null, CR_ALONE);
        }
        if (whole.length() > LONGEST) {
            throw BadData.inFile(
                    line, null, "it has more than " + LONGEST + " characters, the most that a line can have.");
        }
        return new Row(line, split(whole, width), new BitSet(0), written);
    }

    private List<String> split(String whole, int width) {
        List<String> fields = new ArrayList<>();
        int from = 0;
        for (int to = whole.indexOf(delimiter);
                to >= 0 && fields.size() < width - 1;
                to = whole.indexOf(delimiter, from)) {
            fields.add(whole.substring(from, to));
            from = to + 1;
        }
        fields.add(whole.substring(from));
        return fields;
    }

    /** False at the file's end, and when one line fills the buffer. */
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
