package dev.cloakroom.staging.s3;

import java.time.Duration;
import java.util.Optional;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;

/** Configures the SDK's client for a store. */
final class S3Clients {
    private S3Clients() {}

    /** The timeout is for each attempt at a request. */
    static S3ClientBuilder builder(S3Settings settings, Duration timeout) {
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
