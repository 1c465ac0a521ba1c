package dev.cloakroom.common.s3;

import dev.cloakroom.spi.io.SpoolFile;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.AwsRequestOverrideConfiguration;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;
import software.amazon.awssdk.services.s3.model.CompletedPart;

/** Configures the SDK's client. */
public final class S3Clients {
    /** A socket write has no timeout, so a request with a body is aborted if it is slower than this. */
    private static final long MIN_BYTES_PER_SECOND = 16 * 1024;

    /** A server may take minutes to join the parts of a large object. */
    private static final int COMPLETION_TIMEOUTS = 15;

    private S3Clients() {}

    /** Returns the bytes from an offset to the end, as a body that the SDK can send again. */
    public static RequestBody body(SpoolFile file, long offset) {
        return RequestBody.fromContentProvider(
                () -> file.openAt(offset), file.size() - offset, "application/octet-stream");
    }

    public static AwsRequestOverrideConfiguration timeoutFor(RequestBody body, Duration timeout) {
        return AwsRequestOverrideConfiguration.builder()
                .apiCallAttemptTimeout(
                        timeout.plusSeconds(body.optionalContentLength().orElseThrow() / MIN_BYTES_PER_SECOND))
                .build();
    }

    public static AwsRequestOverrideConfiguration timeoutForCompletion(Duration timeout) {
        return AwsRequestOverrideConfiguration.builder()
                .apiCallAttemptTimeout(timeout.multipliedBy(COMPLETION_TIMEOUTS))
                .build();
    }

    /** Numbers the ETags of an upload's parts. */
    public static List<CompletedPart> parts(List<String> tags) {
        return IntStream.range(0, tags.size())
                .mapToObj(i -> CompletedPart.builder()
                        .partNumber(i + 1)
                        .eTag(tags.get(i))
                        .build())
                .toList();
    }

    /** The timeout is for each attempt at a request. */
    public static S3ClientBuilder builder(S3Settings settings, Duration timeout) {
        S3ClientBuilder client = S3Client.builder()
                .httpClientBuilder(UrlConnectionHttpClient.builder()
                        .connectionTimeout(Duration.ofSeconds(5))
                        .socketTimeout(timeout))
                .overrideConfiguration(
                        calls -> calls.apiCallAttemptTimeout(timeout).addExecutionInterceptor(new ResponseSizeLimit()))
                // Many servers do not support the newer checksums. The signature or TLS protects each request, and our
                // CRC32C protects the whole payload.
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
        return client;
    }
}
