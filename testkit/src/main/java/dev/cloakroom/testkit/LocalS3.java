package dev.cloakroom.testkit;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.MultipartUpload;
import software.amazon.awssdk.services.s3.model.S3Object;

/** A MinIO server on loopback, with one bucket. Neither the server nor its client contacts any other host. */
public final class LocalS3 implements AutoCloseable {
    public static final String BUCKET = "payloads";
    public static final String KEY = "cloakroom-test";
    public static final String SECRET = "s3-secret-0123456789";

    private final Process process;
    private final URI endpoint;
    private final S3Client client;

    public LocalS3(Path home) throws IOException {
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            endpoint = URI.create("http://127.0.0.1:" + free.getLocalPort());
        }
        ProcessBuilder server = new ProcessBuilder(
                        "minio",
                        "server",
                        "--quiet",
                        "--address",
                        endpoint.getAuthority(),
                        "--certs-dir",
                        "certs",
                        "data")
                .directory(Files.createDirectories(home).toFile())
                .redirectErrorStream(true)
                .redirectOutput(home.resolve("minio.log").toFile());
        server.environment()
                .putAll(Map.of(
                        "MINIO_ROOT_USER",
                        KEY,
                        "MINIO_ROOT_PASSWORD",
                        SECRET,
                        "MINIO_UPDATE",
                        "off",
                        "MINIO_BROWSER",
                        "off"));
        process = server.start();
        client = S3Client.builder()
                .endpointOverride(endpoint)
                .forcePathStyle(true)
                .region(Region.US_EAST_1)
                .credentialsProvider(StaticCredentialsProvider.create(AwsBasicCredentials.create(KEY, SECRET)))
                .build();
        await().atMost(Duration.ofMinutes(1))
                .ignoreExceptions()
                .untilAsserted(() -> client.createBucket(request -> request.bucket(BUCKET)));
    }

    /** Always true in CI, so that a missing MinIO fails the tests there instead of skipping them. */
    public static boolean isInstalled() {
        return System.getenv("CI") != null
                || Stream.of(System.getenv().getOrDefault("PATH", "").split(":"))
                        .anyMatch(folder -> Files.isExecutable(Path.of(folder, "minio")));
    }

    public URI endpoint() {
        return endpoint;
    }

    public S3Client client() {
        return client;
    }

    /** Returns the YAML settings of a store that uses this server's bucket. */
    public String yaml() {
        return "{ type: s3, bucket: %s, endpoint: \"%s\", region: us-east-1, accessKey: %s, secretKey: %s }"
                .formatted(BUCKET, endpoint, KEY, SECRET);
    }

    /** Returns the keys of all objects and unfinished uploads, except the objects that hold a store's identity. */
    public List<String> keys() {
        return Stream.concat(
                        client.listObjectsV2Paginator(request -> request.bucket(BUCKET)).contents().stream()
                                .map(S3Object::key),
                        client.listMultipartUploadsPaginator(request -> request.bucket(BUCKET)).uploads().stream()
                                .map(MultipartUpload::key))
                .filter(key -> !key.endsWith(".cloakroom-id"))
                .toList();
    }

    @Override
    public void close() {
        client.close();
        process.destroyForcibly().onExit().join();
    }
}
