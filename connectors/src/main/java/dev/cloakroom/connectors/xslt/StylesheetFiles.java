package dev.cloakroom.connectors.xslt;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A copy of the files that a stylesheet was compiled from. Two copies are equal if they hold the same bytes.
 *
 * @param main the URI of the main module
 * @param contents the bytes of each file, by URI
 */
record StylesheetFiles(String main, Map<String, byte[]> contents) {
    static StylesheetFiles readFrom(DataInput input) throws IOException {
        String main = input.readUTF();
        Map<String, byte[]> contents = new HashMap<>();
        for (int count = input.readInt(); count > 0; count--) {
            contents.put(input.readUTF(), WorkerProtocol.readBytes(input));
        }
        return new StylesheetFiles(main, contents);
    }

    void writeTo(DataOutput output) throws IOException {
        output.writeUTF(main);
        output.writeInt(contents.size());
        for (Map.Entry<String, byte[]> file : contents.entrySet()) {
            output.writeUTF(file.getKey());
            WorkerProtocol.writeBytes(output, file.getValue(), 0, file.getValue().length);
        }
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof StylesheetFiles files
                && main.equals(files.main)
                && contents.keySet().equals(files.contents.keySet())
                && contents.keySet().stream()
                        .allMatch(uri -> Arrays.equals(contents.get(uri), files.contents.get(uri)));
    }

    @Override
    public int hashCode() {
        return main.hashCode();
    }
}
