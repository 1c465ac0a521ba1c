package dev.cloakroom.bench;

import java.io.IOException;
import java.net.URI;

/** Uploads with curl, so that every HTTP server is measured with the same client. */
final class Curl {
    private Curl() {}

    /** Uploads with PUT, and returns the response body. */
    static String put(SampleFile sample, String url) throws IOException, InterruptedException {
        return BenchSupport.run(
                "curl", "-fsS", "-H", "Expect:", "-T", sample.file().toString(), url);
    }

    /** Uploads with tus, and returns the upload's id. */
    static String tus(SampleFile sample, String url) throws IOException, InterruptedException {
        String upload = BenchSupport.run(
                "curl",
                "-fsS",
                "-X",
                "POST",
                "-H",
                "Tus-Resumable: 1.0.0",
                "-H",
                "Upload-Length: " + sample.size(),
                "-w",
                "%header{location}",
                url);
        BenchSupport.run(
                "curl",
                "-fsS",
                "-X",
                "PATCH",
                "-H",
                "Expect:",
                "-H",
                "Tus-Resumable: 1.0.0",
                "-H",
                "Upload-Offset: 0",
                "-H",
                "Content-Type: application/offset+octet-stream",
                "-T",
                sample.file().toString(),
                URI.create(url).resolve(upload).toString());
        return upload.substring(upload.lastIndexOf('/') + 1);
    }
}
