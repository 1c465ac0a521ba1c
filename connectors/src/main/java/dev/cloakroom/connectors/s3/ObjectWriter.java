package dev.cloakroom.connectors.s3;

import dev.cloakroom.common.s3.S3Clients;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.spi.io.Failures;
import dev.cloakroom.spi.io.SpoolFile;
import dev.cloakroom.spi.io.TransferBuffer;
import dev.cloakroom.spi.outlet.CleanupRecords;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.MultipartUpload;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** Uploads objects in parts. Each unfinished upload is recorded, so that it is aborted even after a crash. */
final class ObjectWriter {
    private static final long MIN_PART_SIZE = 8 << 20;
    private static final int MAX_PARTS = 10_000;

    private final S3Client client;
    private final String bucket;
    private final Duration timeout;
    private final CleanupRecords cleanupRecords;
    private final Path spoolFolder;

    /** An object to write. It may replace only the object with the ETag {@code replaces}, or none if that is null. */
    record NewObject(
            String key,
            String contentType,
            Map<String, String> metadata,
            @Nullable String replaces) {}

    /** The note about an upload. Its JSON is stored. The id is null until the server has answered. */
    record UploadNote(String bucket, String key, @Nullable String uploadId) {}

    /** A request that sends {@code If-Match} and {@code If-None-Match} unless they are null. */
    private interface ConditionalRequest {
        void send(@Nullable String ifMatch, @Nullable String ifNoneMatch);
    }

    ObjectWriter(S3Client client, S3OutletDefinition settings, CleanupRecords cleanupRecords, Path spoolFolder) {
        this.client = client;
        this.bucket = settings.bucket().bucket();
        this.timeout = settings.timeout();
        this.cleanupRecords = cleanupRecords;
        this.spoolFolder = spoolFolder;
    }

    /** Returns false if the object's condition has failed. */
    boolean write(NewObject object, InputStream bytes, long size) throws IOException {
        long partSize = Math.max(MIN_PART_SIZE, (size + MAX_PARTS - 1) / MAX_PARTS);
        if (size <= partSize) {
            try (SpoolFile whole = new SpoolFile(spoolFolder)) {
                String md5 = spool(bytes, size, whole);
                RequestBody body = S3Clients.body(whole, 0);
                return sendIfUnchanged(
                        object,
                        (ifMatch, ifNoneMatch) -> client.putObject(
                                request -> request.bucket(bucket)
                                        .key(object.key())
                                        .contentType(object.contentType())
                                        .metadata(object.metadata())
                                        .contentMD5(md5)
                                        .ifMatch(ifMatch)
                                        .ifNoneMatch(ifNoneMatch)
                                        .overrideConfiguration(S3Clients.timeoutFor(body, timeout)),
                                body));
            }
        }
        try (CleanupRecords.Entry note = cleanupRecords.record(note(object.key(), null))) {
            String upload = begin(object, note);
            List<String> tags = new ArrayList<>();
            for (long offset = 0; offset < size; offset += partSize) {
                tags.add(writePart(object.key(), upload, tags.size() + 1, bytes, Math.min(partSize, size - offset)));
            }
            boolean isWritten = sendIfUnchanged(
                    object,
                    (ifMatch, ifNoneMatch) -> client.completeMultipartUpload(request -> request.bucket(bucket)
                            .key(object.key())
                            .uploadId(upload)
                            .multipartUpload(parts -> parts.parts(S3Clients.parts(tags)))
                            .ifMatch(ifMatch)
                            .ifNoneMatch(ifNoneMatch)
                            .overrideConfiguration(S3Clients.timeoutForCompletion(timeout))));
            if (isWritten) {
                note.delete();
            }
            return isWritten;
        }
    }

    /** Proves the permission to write, although no object ever appears. */
    void beginAndAbort(String key) {
        try (CleanupRecords.Entry note = cleanupRecords.record(note(key, null))) {
            abort(bucket, key, begin(new NewObject(key, "application/octet-stream", Map.of(), null), note));
            note.delete();
        }
    }

    void abortAbandoned() throws IOException {
        cleanupRecords.cleanUp(text -> {
            UploadNote note = Json.read(text, UploadNote.class);
            try {
                for (String upload : note.uploadId() == null ? emptyUploads(note) : List.of(note.uploadId())) {
                    abort(note.bucket(), note.key(), upload);
                }
            } catch (SdkException | UncheckedIOException e) {
                throw new IOException("An unfinished upload in bucket " + note.bucket() + " cannot be aborted: "
                        + (e instanceof S3Exception answer
                                ? "the server answers " + answer.statusCode()
                                : Failures.describe(e)));
            }
        });
    }

    /** An upload whose id was never recorded has no parts. Another attempt that loses its empty upload is retried. */
    private List<String> emptyUploads(UploadNote note) {
        try {
            return client
                    .listMultipartUploads(
                            request -> request.bucket(note.bucket()).prefix(note.key()))
                    .uploads()
                    .stream()
                    .filter(upload -> upload.key().equals(note.key()))
                    .map(MultipartUpload::uploadId)
                    .filter(id -> client.listParts(request -> request.bucket(note.bucket())
                                    .key(note.key())
                                    .uploadId(id)
                                    .maxParts(1))
                            .parts()
                            .isEmpty())
                    .toList();
        } catch (S3Exception e) {
            // Without the bucket or the permission, the node can never find it, and it uses no space.
            if (e.statusCode() == 403 || e.statusCode() == 404) {
                return List.of();
            }
            throw e;
        }
    }

    private String begin(NewObject object, CleanupRecords.Entry note) {
        String upload = client.createMultipartUpload(request -> request.bucket(bucket)
                        .key(object.key())
                        .contentType(object.contentType())
                        .metadata(object.metadata()))
                .uploadId();
        note.update(note(object.key(), upload));
        return upload;
    }

    private String writePart(String key, String upload, int number, InputStream bytes, long size) throws IOException {
        try (SpoolFile part = new SpoolFile(spoolFolder)) {
            String md5 = spool(bytes, size, part);
            RequestBody body = S3Clients.body(part, 0);
            return client.uploadPart(
                            request -> request.bucket(bucket)
                                    .key(key)
                                    .uploadId(upload)
                                    .partNumber(number)
                                    .contentMD5(md5)
                                    .overrideConfiguration(S3Clients.timeoutFor(body, timeout)),
                            body)
                    .eTag();
        }
    }

    private void abort(String inBucket, String key, String upload) {
        try {
            client.abortMultipartUpload(
                    request -> request.bucket(inBucket).key(key).uploadId(upload));
        } catch (S3Exception e) {
            if (e.statusCode() != 404) {
                throw e;
            }
        }
    }

    /** A server without conditional writes, such as Backblaze B2, gets a plain one. The caller has just checked the condition. */
    private static boolean sendIfUnchanged(NewObject object, ConditionalRequest request) {
        try {
            request.send(object.replaces(), object.replaces() == null ? "*" : null);
        } catch (S3Exception e) {
            if (e.statusCode() == 412) {
                return false;
            }
            if (e.statusCode() != 501) {
                throw e;
            }
            request.send(null, null);
        }
        return true;
    }

    /** Returns the MD5, with which the server verifies the request. A bucket with object lock requires it. */
    private static String spool(InputStream bytes, long size, SpoolFile file) throws IOException {
        MessageDigest md5 = DigestUtils.getMd5Digest();
        try (TransferBuffer buffer = new TransferBuffer(size)) {
            if (IOUtils.copyLarge(bytes, new DigestOutputStream(file, md5), 0, size, buffer.bytes()) != size) {
                throw new EOFException("The payload is shorter than its size");
            }
        }
        return Base64.getEncoder().encodeToString(md5.digest());
    }

    private String note(String key, @Nullable String upload) {
        return Json.write(new UploadNote(bucket, key, upload));
    }
}
