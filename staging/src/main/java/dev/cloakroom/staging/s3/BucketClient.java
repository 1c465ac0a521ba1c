package dev.cloakroom.staging.s3;

import dev.cloakroom.common.s3.S3Clients;
import dev.cloakroom.common.s3.S3Settings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import software.amazon.awssdk.core.ResponseInputStream;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.LegacyMd5Plugin;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.ListMultipartUploadsResponse;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.ListPartsResponse;
import software.amazon.awssdk.services.s3.model.MultipartUpload;
import software.amazon.awssdk.services.s3.model.Part;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;
import software.amazon.awssdk.services.s3.model.S3Exception;
import software.amazon.awssdk.services.s3.model.S3Object;
import software.amazon.awssdk.services.s3.paginators.ListMultipartUploadsIterable;
import software.amazon.awssdk.services.s3.paginators.ListObjectsV2Iterable;

/**
 * Sends the store's S3 requests, for objects under its prefix. A failure is reported as an {@link IOException} whose
 * message contains no key.
 */
final class BucketClient {
    private static final Duration TIMEOUT = Duration.ofSeconds(60);

    /** The maximum number of pages in a listing that is held in memory. A page has up to 1,000 entries. */
    private static final int MAX_PAGES = 100;

    static final int MAX_ENTRIES = 100_000;
    private static final int NOT_IMPLEMENTED = 501;

    private final Duration timeout;

    private final ObjectDeleter deleter;

    private final S3Client s3;
    private final String name;
    private final String prefix;

    BucketClient(S3Settings settings) throws IOException {
        this(settings, TIMEOUT);
    }

    /** The timeout is for each attempt at a request. The SDK makes up to four. */
    BucketClient(S3Settings settings, Duration timeout) throws IOException {
        this.timeout = timeout;
        this.name = settings.bucket();
        this.prefix = settings.prefix();
        this.s3 = execute(S3Clients.builder(settings, timeout)
                // A batch deletion needs a checksum, and many servers know only Content-MD5.
                .addPlugin(LegacyMd5Plugin.create())::build);
        this.deleter = new ObjectDeleter(this, s3, settings);
    }

    Duration timeout() {
        return timeout;
    }

    /**
     * Reads an object from an offset, which must be 0 or before the object's end. Returns empty if the bucket exists
     * but the object does not.
     */
    Optional<ResponseInputStream<GetObjectResponse>> get(String key, long offset) throws IOException {
        return executeIgnoring(
                "NoSuchKey",
                () -> s3.getObject(request ->
                        request.bucket(name).key(prefix + key).range(offset == 0 ? null : "bytes=" + offset + "-")));
    }

    /**
     * Returns the size of each object whose key begins with {@code start}. Unlike a {@code HEAD} request, this
     * distinguishes a missing bucket from a missing object.
     */
    Map<String, Long> sizes(String start) throws IOException {
        return execute(() -> bounded(objectPages(start), ListObjectsV2Response::contents).stream()
                .collect(Collectors.toMap(object -> object.key().substring(prefix.length()), S3Object::size)));
    }

    /**
     * Lists the keys of objects and unfinished uploads. The stream throws an {@link UncheckedIOException} if it cannot
     * fetch a page.
     */
    Stream<String> keys() throws IOException {
        Iterator<String> keys = execute(() -> Stream.concat(
                        objectPages("").contents().stream().map(S3Object::key),
                        uploadPages("").uploads().stream().map(MultipartUpload::key))
                .iterator());
        return Stream.generate(() -> Uncheck.get(() -> execute(() -> keys.hasNext() ? keys.next() : "")))
                .takeWhile(key -> !key.isEmpty())
                .map(key -> key.substring(prefix.length()));
    }

    void put(String key, RequestBody body) throws IOException {
        execute(() -> s3.putObject(
                request -> request.bucket(name)
                        .key(prefix + key)
                        .overrideConfiguration(S3Clients.timeoutFor(body, timeout)),
                body));
    }

    /**
     * Falls back to an ordinary write if the server has no conditional writes, as with Backblaze B2. The caller has
     * already checked that the object does not exist.
     */
    void putIfAbsent(String key, String text) throws IOException {
        PutObjectRequest plain =
                PutObjectRequest.builder().bucket(name).key(prefix + key).build();
        executeIgnoring("PreconditionFailed", () -> {
            try {
                return s3.putObject(plain.toBuilder().ifNoneMatch("*").build(), RequestBody.fromString(text));
            } catch (S3Exception e) {
                if (e.statusCode() != NOT_IMPLEMENTED) {
                    throw e;
                }
                return s3.putObject(plain, RequestBody.fromString(text));
            }
        });
    }

    ObjectDeleter deleter() {
        return deleter;
    }

    /** The id of the latest unfinished upload of an object. */
    Optional<String> findUpload(String key) throws IOException {
        return execute(() -> uploads(key).stream()
                .max(Comparator.comparing(MultipartUpload::initiated))
                .map(MultipartUpload::uploadId));
    }

    String beginUpload(String key) throws IOException {
        return execute(
                () -> s3.createMultipartUpload(request -> request.bucket(name).key(prefix + key))
                        .uploadId());
    }

    /** Returns the parts of an upload, ordered by part number. */
    List<Part> parts(String key, String upload) throws IOException {
        return execute(() -> bounded(
                s3.listPartsPaginator(
                        request -> request.bucket(name).key(prefix + key).uploadId(upload)),
                ListPartsResponse::parts));
    }

    /** Uploads a part, and returns its ETag. */
    String putPart(String key, String upload, int number, RequestBody body) throws IOException {
        return execute(() -> s3.uploadPart(
                        request -> request.bucket(name)
                                .key(prefix + key)
                                .uploadId(upload)
                                .partNumber(number)
                                .overrideConfiguration(S3Clients.timeoutFor(body, timeout)),
                        body)
                .eTag());
    }

    /** Completes a multipart upload. Parts whose ETags are not in {@code tags} are discarded. */
    void complete(String key, String upload, List<String> tags) throws IOException {
        execute(() -> s3.completeMultipartUpload(request -> request.bucket(name)
                .key(prefix + key)
                .uploadId(upload)
                .multipartUpload(multipart -> multipart.parts(S3Clients.parts(tags)))
                .overrideConfiguration(S3Clients.timeoutForCompletion(timeout))));
    }

    void abortAll(String key) throws IOException {
        for (MultipartUpload upload : execute(() -> uploads(key))) {
            executeIgnoring(
                    "NoSuchUpload",
                    () -> s3.abortMultipartUpload(
                            request -> request.bucket(name).key(upload.key()).uploadId(upload.uploadId())));
        }
    }

    private ListObjectsV2Iterable objectPages(String start) {
        return s3.listObjectsV2Paginator(request -> request.bucket(name).prefix(prefix + start));
    }

    private ListMultipartUploadsIterable uploadPages(String start) {
        return s3.listMultipartUploadsPaginator(request -> request.bucket(name).prefix(prefix + start));
    }

    private List<MultipartUpload> uploads(String start) {
        return bounded(uploadPages(start), ListMultipartUploadsResponse::uploads);
    }

    /** Reads the listing of one payload's keys, and fails if it does not end. */
    static <P, T> List<T> bounded(Iterable<P> pages, Function<P, List<T>> entriesOf) {
        List<T> entries = new ArrayList<>();
        int count = 0;
        for (P page : pages) {
            entries.addAll(entriesOf.apply(page));
            if (++count > MAX_PAGES || entries.size() > MAX_ENTRIES) {
                throw SdkClientException.create("its listing does not end");
            }
        }
        return entries;
    }

    private <T> Optional<T> executeIgnoring(String code, Supplier<T> request) throws IOException {
        return execute(() -> {
            try {
                return Optional.of(request.get());
            } catch (S3Exception e) {
                if (code.equals(e.awsErrorDetails().errorCode())) {
                    return Optional.empty();
                }
                throw e;
            }
        });
    }

    <T> T execute(Supplier<T> request) throws IOException {
        try {
            return request.get();
        } catch (S3Exception e) {
            throw new IOException("Bucket " + name + " answers " + e.statusCode() + " "
                    + Objects.toString(e.awsErrorDetails().errorCode(), "with no code"));
        } catch (SdkException | UncheckedIOException e) {
            throw new IOException("Bucket " + name + " cannot be reached: " + e.getMessage());
        }
    }
}
