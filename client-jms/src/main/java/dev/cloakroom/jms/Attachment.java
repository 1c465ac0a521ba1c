package dev.cloakroom.jms;

import dev.cloakroom.client.Parcel;
import jakarta.jms.BytesMessage;
import jakarta.jms.JMSException;
import jakarta.jms.MessageNotReadableException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The file or the stream that {@link ClaimCheck#attach} has made the body of a message. */
final class Attachment {
    private final @Nullable Path file;
    private @Nullable InputStream stream;

    Attachment(@Nullable Path file, @Nullable InputStream stream) {
        this.file = file;
        this.stream = stream;
    }

    /** Returns the body to upload. A body within the threshold is written into the message instead, and the result is null. */
    @Nullable
    Parcel stageOrInline(BytesMessage message, int threshold) throws IOException, JMSException {
        if (file != null) {
            Parcel parcel = Parcel.of(file);
            if (parcel.size().orElse(0) > threshold) {
                return parcel;
            }
        }
        InputStream source = file == null ? stream : Files.newInputStream(file);
        stream = null;
        if (source == null) {
            throw new MessageNotReadableException(
                    "The attached stream has already been read. Create a new message to send it again.");
        }
        boolean isPassedOn = false;
        try {
            byte[] start = source.readNBytes(threshold + 1);
            isPassedOn = start.length > threshold;
            if (isPassedOn) {
                return Parcel.of(new SequenceInputStream(new ByteArrayInputStream(start), source));
            }
            message.writeBytes(start);
            return null;
        } finally {
            if (!isPassedOn) {
                source.close();
            }
        }
    }
}
