package dev.cloakroom.connectors.xslt;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The settings that decide a map's result. They are sent to the worker process with each document. */
record MapDefinition(StylesheetFiles stylesheet, @Nullable String each, boolean allowNoRecords) {
    static MapDefinition readFrom(DataInput input) throws IOException {
        StylesheetFiles stylesheet = StylesheetFiles.readFrom(input);
        String each = input.readUTF();
        return new MapDefinition(stylesheet, each.isEmpty() ? null : each, input.readBoolean());
    }

    void writeTo(DataOutput output) throws IOException {
        stylesheet.writeTo(output);
        output.writeUTF(each == null ? "" : each);
        output.writeBoolean(allowNoRecords);
    }
}
