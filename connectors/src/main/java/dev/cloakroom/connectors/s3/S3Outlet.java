package dev.cloakroom.connectors.s3;

import dev.cloakroom.connectors.common.FieldTemplate;
import dev.cloakroom.connectors.common.FileNameTemplate;
import dev.cloakroom.connectors.common.FileNameTemplate.IfExists;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.spi.io.Failures;
import dev.cloakroom.spi.io.RelativePath;
import dev.cloakroom.spi.model.Attempt;
import dev.cloakroom.spi.outlet.DeliveryEvent;
import dev.cloakroom.spi.outlet.DeliveryException;
import dev.cloakroom.spi.outlet.Outlet;
import dev.cloakroom.spi.outlet.Payload;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.S3Exception;

/**
 * Delivers each payload as one object. The object's metadata names its delivery, so a repeated attempt recognizes it, and
 * has the time of its message, so an older message never replaces a newer one.
 */
final class S3Outlet implements Outlet {
    private static final String DELIVERY = "cloakroom-delivery-id";
    private static final String MESSAGE = "cloakroom-message-id";
    private static final String RECEIVED_AT = "cloakroom-received-at";

    /** The times have a fixed width, so they can be compared as text. */
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSX", Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    private final S3Client client;
    private final S3OutletDefinition settings;
    private final ObjectWriter writer;

    S3Outlet(S3Client client, S3OutletDefinition settings, ObjectWriter writer) {
        this.client = client;
        this.settings = settings;
        this.writer = writer;
    }

    @Override
    public Result send(Attempt attempt, Payload payload) throws DeliveryException {
        RelativePath target = settings.key().pathFor(attempt.message());
        Map<String, String> metadata = Map.of(
                DELIVERY, attempt.id().deliveryId().toString(),
                MESSAGE, attempt.message().id().toString(),
                RECEIVED_AT, TIME.format(attempt.message().receivedAt()));
        try {
            for (RelativePath name : FileNameTemplate.candidates(target, settings.ifExists(), attempt)) {
                Optional<List<DeliveryEvent>> events = tryName(name, metadata, attempt, payload);
                if (events.isPresent()) {
                    return new Written(
                            () -> {},
                            false,
                            Map.of(),
                            Stream.concat(
                                            events.get().stream(),
                                            FileNameTemplate.renameEvents(target, name.toString()).stream())
                                    .toList());
                }
            }
        } catch (SdkException | IOException | UncheckedIOException e) {
            throw failure(e);
        }
        throw settings.ifExists() == IfExists.OVERWRITE
                ? DeliveryException.retryable(
                        FileNameTemplate.FILE_EXISTS,
                        Json.write(target.toString()) + " was replaced during the upload.")
                : FileNameTemplate.fileExists(target, settings.bucket().toString());
    }

    @Override
    public String test() throws DeliveryException {
        try {
            writer.beginAndAbort(key(settings.key().pathFor(FieldTemplate.TEST_MESSAGE)));
            return "The node has started and aborted an upload to " + settings.bucket() + ".";
        } catch (SdkException | UncheckedIOException e) {
            throw failure(e);
        }
    }

    @Override
    public void close() {
        client.close();
    }

    /** Returns empty if another object has the name. */
    private Optional<List<DeliveryEvent>> tryName(
            RelativePath name, Map<String, String> metadata, Attempt attempt, Payload payload)
            throws DeliveryException, IOException {
        String key = key(name);
        boolean mayReplace = settings.ifExists() == IfExists.OVERWRITE;
        HeadObjectResponse existing = find(key).orElse(null);
        if (isOwn(existing, attempt)) {
            return Optional.of(List.of());
        }
        if (existing != null && !mayReplace) {
            return Optional.empty();
        }
        if (existing != null && order(existing.metadata()).compareTo(order(metadata)) > 0) {
            return Optional.of(List.of(DeliveryEvent.info(
                    "superseded",
                    "Not written, because " + Json.write(key)
                            + " is already from a newer message. It counts as delivered and then overwritten.")));
        }
        ObjectWriter.NewObject object = new ObjectWriter.NewObject(
                key, attempt.message().contentType(), metadata, existing == null ? null : existing.eTag());
        // The SDK repeats a request whose answer was lost, so the object that is in the way may be this attempt's.
        return writer.write(object, payload.open(), attempt.message().size())
                        || isOwn(find(key).orElse(null), attempt)
                ? Optional.of(List.of())
                : Optional.empty();
    }

    /** Without permission to list the bucket, a missing object is reported as forbidden. The write's condition then decides. */
    private Optional<HeadObjectResponse> find(String key) {
        try {
            return Optional.of(client.headObject(
                    request -> request.bucket(settings.bucket().bucket()).key(key)));
        } catch (S3Exception e) {
            if (e.statusCode() == 404 || e.statusCode() == 403) {
                return Optional.empty();
            }
            throw e;
        }
    }

    private static boolean isOwn(@Nullable HeadObjectResponse object, Attempt attempt) {
        return object != null && attempt.id().deliveryId().toString().equals(value(object.metadata(), DELIVERY));
    }

    private static String order(Map<String, String> metadata) {
        return value(metadata, RECEIVED_AT) + value(metadata, MESSAGE);
    }

    /** Servers differ in the case of the keys that they return. */
    private static String value(Map<String, String> metadata, String key) {
        return metadata.entrySet().stream()
                .filter(entry -> entry.getKey().equalsIgnoreCase(key))
                .map(Map.Entry::getValue)
                .findFirst()
                .orElse("");
    }

    private String key(RelativePath name) {
        return settings.bucket().prefix() + name;
    }

    private DeliveryException failure(Exception cause) {
        String bucket = "Bucket " + settings.bucket().bucket();
        if (cause instanceof S3Exception answer) {
            return DeliveryException.retryable(
                    "io-error",
                    bucket + " answers " + answer.statusCode() + " "
                            + Objects.toString(answer.awsErrorDetails().errorCode(), "with no code")
                            + (answer.statusCode() < 500 ? ". Check the outlet's bucket, region and keys." : "."));
        }
        return cause instanceof IOException
                ? DeliveryException.retryable(
                                "io-error", "A part cannot be prepared on the node: " + Failures.describe(cause) + ".")
                        .local()
                : DeliveryException.retryable(
                        "unreachable", bucket + " cannot be reached: " + Failures.describe(cause) + ".");
    }
}
