package dev.cloakroom.server.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.Problem;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.routes.receive.Inbox;
import dev.cloakroom.routes.receive.IncomingFile;
import dev.cloakroom.routes.receive.UploadBatch;
import dev.cloakroom.spi.io.Failures;
import dev.cloakroom.sql.payload.UploadMetadata;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.commons.fileupload2.core.MultipartInput;
import org.eclipse.jetty.http.HttpField;
import org.eclipse.jetty.http.HttpFields;
import org.jspecify.annotations.Nullable;

/** Streams a multipart form. Each file is an upload, and each other field is a property of all the files. */
final class MultipartUpload implements UploadBatch {
    /** The same as the default limit for a request's headers. */
    private static final int MAX_FIELD_BYTES = 8 * 1024;

    private final InputStream body;
    private final UploadMetadata shared;
    private final Inbox inbox;
    private final MultipartInput parts;
    private final Map<String, String> fields = new TreeMap<>();
    private int sizeOfFields;
    private boolean hasStarted;
    private boolean hasFile;
    private @Nullable String currentFileName;

    /** {@code shared} is the metadata of the whole request. Its content type contains the boundary. */
    MultipartUpload(InputStream body, UploadMetadata shared, Inbox inbox) throws IOException {
        String boundary =
                HeaderParser.parameters("Content-Type", shared.contentType()).getOrDefault("boundary", "");
        if (boundary.isEmpty() || boundary.length() > 200) {
            throw Requests.badRequest(
                    "The form's Content-Type needs a boundary. Let the HTTP library set that header.");
        }
        this.body = body;
        this.shared = shared;
        this.inbox = inbox;
        this.parts = MultipartInput.builder()
                .setInputStream(body)
                .setBoundary(boundary.getBytes(ISO_8859_1))
                .setBufferSize(16 * 1024)
                .setMaxPartHeaderSize(MAX_FIELD_BYTES)
                .get();
        parts.setHeaderCharset(ISO_8859_1);
    }

    @Override
    public Optional<IncomingFile> next() {
        currentFileName = null;
        try {
            while (hasStarted ? parts.readBoundary() : parts.skipPreamble()) {
                hasStarted = true;
                Optional<IncomingFile> file =
                        read(HttpFields.from(Stream.of(parts.readHeaders().split("\r\n(?![ \t])"))
                                .map(line -> line.split(":", 2))
                                .filter(field -> field.length == 2)
                                .map(field -> new HttpField(field[0].strip(), field[1].strip()))
                                .toArray(HttpField[]::new)));
                if (file.isPresent()) {
                    hasFile = true;
                    currentFileName = file.get().metadata().name();
                    return file;
                }
            }
            // Read to the end of the body, where its digest is verified.
            body.transferTo(OutputStream.nullOutputStream());
        } catch (IOException e) {
            throw Requests.badRequest(
                    "The form cannot be read: " + Failures.describe(e) + ". None of its files was kept.");
        }
        if (!hasFile) {
            throw Requests.badRequest("The form has no file. With curl, write -F f=@FILE.");
        }
        return Optional.empty();
    }

    @Override
    public Map<String, String> properties() {
        return fields;
    }

    /** Adds the name of the file that was being read to a client error. */
    ProblemException withFileName(ProblemException error) {
        Problem problem = error.problem();
        return currentFileName == null || problem.status() >= 500
                ? error
                : new ProblemException(new Problem(
                        problem.title(),
                        problem.status(),
                        problem.code(),
                        "At " + Json.write(currentFileName) + ": " + problem.detail()));
    }

    private Optional<IncomingFile> read(HttpFields headers) throws IOException {
        Map<String, String> disposition =
                HeaderParser.parameters("Content-Disposition", headers.get("Content-Disposition"));
        InputStream part = parts.newInputStream();
        InputStream content = new RequestBodyStream(() -> part);
        if (!requireNonNullElse(headers.get("Content-Transfer-Encoding"), "binary")
                .matches("(?i)binary|[78]bit")) {
            throw new ProblemException(
                    ErrorCode.UNSUPPORTED_ENCODING,
                    "A part is stored byte for byte. Send it without Content-Transfer-Encoding.");
        }
        // Browsers and curl encode a quote as %22, and leave every other % unchanged.
        disposition.computeIfPresent("filename", (key, name) -> name.replace("%22", "\""));
        if ("".equals(disposition.get("filename")) && content.read() < 0) {
            // A browser sends this for a field in which no file was chosen.
            count(1);
            return Optional.empty();
        }
        String name = HeaderParser.fileName(disposition);
        if (name == null) {
            addField(disposition.getOrDefault("name", ""), content);
            return Optional.empty();
        }
        return Optional.of(new IncomingFile(
                inbox.metadata(
                                name,
                                shared.sender(),
                                HeaderParser.contentType(headers.get("Content-Type")),
                                shared.properties())
                        .withOriginOf(shared),
                content));
    }

    private void addField(String name, InputStream content) throws IOException {
        String value = new String(content.readNBytes(MAX_FIELD_BYTES + 1), ISO_8859_1);
        count(name.length() + value.length());
        HeaderParser.addProperty(
                fields, name, HeaderParser.text("The field " + Json.write(name), HeaderParser.escaped(value)));
    }

    private void count(int bytes) {
        sizeOfFields += bytes;
        if (sizeOfFields > MAX_FIELD_BYTES) {
            throw Requests.badRequest("The form's fields, which become properties, have more than " + MAX_FIELD_BYTES
                    + " bytes. If one is a file, give it a filename.");
        }
    }
}
