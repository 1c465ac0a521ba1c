package dev.cloakroom.bench;

import java.io.IOException;
import java.net.URI;

/** The sender that every HTTP server gets. */
final class Curl {
    private Curl() {}

    /** Returns the answer. */
    static String put(Sample sample, String url) throws IOException, InterruptedException {
        return Programs.run("curl", "-fsS", "-H", "Expect:", "-T", sample.file().toString(), url);
    }

    /** Returns the upload's id. */
    static String tus(Sample sample, String url) throws IOException, InterruptedException {
        String upload = Programs.run(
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
        Programs.run(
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
