package dev.cloakroom.connectors.xslt;

import dev.cloakroom.contracts.TestStepInput;
import dev.cloakroom.contracts.TestStepOutput;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** Runs the maps of all tests on the same worker processes, because starting one takes seconds. */
final class TestMaps {
    static final WorkerPool WORKERS = new WorkerPool();

    private TestMaps() {}

    /** Maps a document, and returns the result's content type. */
    static String apply(XsltStep map, InputStream document, OutputStream result) throws IOException {
        TestStepOutput output = new TestStepOutput() {
            @Override
            public OutputStream bytes() {
                return result;
            }
        };
        map.apply(TestStepInput.of("document", "text/xml", Map.of(), document), output);
        return output.contentType().orElseThrow();
    }

    static Path stylesheet(Path file, String templates) throws IOException {
        return Files.writeString(
                file,
                "<xsl:stylesheet version='3.0' xmlns:xsl='http://www.w3.org/1999/XSL/Transform'>" + templates
                        + "</xsl:stylesheet>");
    }
}
