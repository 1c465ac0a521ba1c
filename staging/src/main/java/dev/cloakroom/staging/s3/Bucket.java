package dev.cloakroom.staging.s3;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.AwsRequestOverrideConfiguration;
import software.amazon.awssdk.core.ResponseInputStream;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.MultipartUpload;
import software.amazon.awssdk.services.s3.model.Part;
import software.amazon.awssdk.services.s3.model.S3Exception;
import software.amazon.awssdk.services.s3.model.S3Object;

/** The requests that the store makes, below its prefix. A failure is an {@link IOException} that quotes no key. */
final class Bucket {
    private static final Duration IDLE = Duration.ofSeconds(60);

    /** A socket's write has no timeout, so a request with a body is given up once it is slower than this. */
    private static final long SLOWEST_BYTES_A_SECOND = 16 * 1024;

    private final S3Client s3;
    private final String name;
    private final String prefix;

    Bucket(S3Settings settings) throws IOException {
        this.name = settings.bucket();
        this.prefix = settings.prefix();
        S3ClientBuilder client = S3Client.builder()
                .httpClientBuilder(UrlConnectionHttpClient.builder()
                        .connectionTimeout(Duration.ofSeconds(5))
                        .socketTimeout(IDLE))
                // Many servers know none of the newer checksums. The signature or TLS guards each request, and our
                // CRC32C the whole.
                .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
                .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED);
        Optional.ofNullable(settings.endpoint())
                .ifPresent(
                        url -> client.endpointOverride(url).forcePathStyle(true).region(Region.US_EAST_1));
        Optional.ofNullable(settings.region()).map(Region::of).ifPresent(client::region);
        if (settings.accessKey() != null) {
            client.credentialsProvider(StaticCredentialsProvider.create(
                    AwsBasicCredentials.create(settings.accessKey(), settings.secretKey())));
        }
        this.s3 = ask(client::build);
    }

    /** From an offset before its end, or from 0. Empty if there is no such object, though there is such a bucket. */
    Optional<ResponseInputStream<GetObjectResponse>> get(String key, long offset) throws IOException {
        return unless(
                "NoSuchKey",
                () -> s3.getObject(request ->
                        request.bucket(name).key(prefix + key).range(offset == 0 ? null : "bytes=" + offset + "-")));
    }

    /** The size of each object whose key starts so. Unlike a {@code HEAD}, this tells a missing bucket from a missing object. */
    Map<String, Long> sizes(String start) throws IOException {
        return ask(() -> objects(start)
                .collect(Collectors.toMap(object -> object.key().substring(prefix.length()), S3Object::size)));
    }

    /** Of objects and unfinished uploads. A page that cannot be had is an {@link UncheckedIOException}. */
    Stream<String> keys() throws IOException {
        Iterator<String> keys = ask(
                () -> Stream.concat(objects("").map(S3Object::key), uploads("").map(MultipartUpload::key))
                        .iterator());
        return Stream.generate(() -> Uncheck.get(() -> ask(() -> keys.hasNext() ? keys.next() : "")))
                .takeWhile(key -> !key.isEmpty())
                .map(key -> key.substring(prefix.length()));
    }

    void put(String key, RequestBody body) throws IOException {
        ask(() -> s3.putObject(
                request -> request.bucket(name).key(prefix + key).overrideConfiguration(patienceFor(body)), body));
    }

    void putIfAbsent(String key, String text) throws IOException {
        unless(
                "PreconditionFailed",
                () -> s3.putObject(
                        request -> request.bucket(name).key(prefix + key).ifNoneMatch("*"),
                        RequestBody.fromString(text)));
    }

    void delete(String key) throws IOException {
        ask(() -> s3.deleteObject(request -> request.bucket(name).key(prefix + key)));
    }

    /** The id of the latest unfinished upload of an object. */
    Optional<String> upload(String key) throws IOException {
        return ask(() -> uploads(key)
                .max(Comparator.comparing(MultipartUpload::initiated))
                .map(MultipartUpload::uploadId));
    }

    String begin(String key) throws IOException {
        return ask(
                () -> s3.createMultipartUpload(request -> request.bucket(name).key(prefix + key))
                        .uploadId());
    }

    /** In the order of their numbers. */
    List<Part> parts(String key, String upload) throws IOException {
        return ask(() ->
                s3
                        .listPartsPaginator(request ->
                                request.bucket(name).key(prefix + key).uploadId(upload))
                        .parts()
                        .stream()
                        .toList());
    }

    /** Returns its entity tag. */
    String putPart(String key, String upload, int number, RequestBody body) throws IOException {
        return ask(() -> s3.uploadPart(
                        request -> request.bucket(name)
                                .key(prefix + key)
                                .uploadId(upload)
                                .partNumber(number)
                                .overrideConfiguration(patienceFor(body)),
                        body)
                .eTag());
    }

    /** Parts that are not named are dropped. */
    void complete(String key, String upload, List<String> tags) throws IOException {
        List<CompletedPart> parts = IntStream.range(0, tags.size())
                .mapToObj(i -> CompletedPart.builder()
                        .partNumber(i + 1)
                        .eTag(tags.get(i))
                        .build())
                .toList();
        ask(() -> s3.completeMultipartUpload(request ->
                request.bucket(name).key(prefix + key).uploadId(upload).multipartUpload(whole -> whole.parts(parts))));
    }

    void abortAll(String key) throws IOException {
        for (MultipartUpload upload : ask(() -> uploads(key).toList())) {
            unless(
                    "NoSuchUpload",
                    () -> s3.abortMultipartUpload(
                            request -> request.bucket(name).key(upload.key()).uploadId(upload.uploadId())));
        }
    }

    private Stream<S3Object> objects(String start) {
        return s3.listObjectsV2Paginator(request -> request.bucket(name).prefix(prefix + start)).contents().stream();
    }

    private Stream<MultipartUpload> uploads(String start) {
        return s3
                .listMultipartUploadsPaginator(request -> request.bucket(name).prefix(prefix + start))
                .uploads()
                .stream();
    }

    private static AwsRequestOverrideConfiguration patienceFor(RequestBody body) {
        return AwsRequestOverrideConfiguration.builder()
                .apiCallAttemptTimeout(
                        IDLE.plusSeconds(body.optionalContentLength().orElseThrow() / SLOWEST_BYTES_A_SECOND))
                .build();
    }

    private <T> Optional<T> unless(String code, Supplier<T> request) throws IOException {
        return ask(() -> {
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

    private <T> T ask(Supplier<T> request) throws IOException {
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
