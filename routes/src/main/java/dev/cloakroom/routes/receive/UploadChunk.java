package dev.cloakroom.routes.receive;

import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/**
 * The bytes that one request adds to a resumable upload.
 *
 * @param length the length of the whole upload, if the request declares it
 * @param size the size of this chunk, or -1 if it is not declared
 * @param hasChecksum whether the body has a checksum. That is verified only at the end, so an incomplete body cannot be
 *     kept
 * @param abort makes a read of the body fail. Any thread can call it
 */
public record UploadChunk(
        long offset, @Nullable Long length, long size, InputStream body, boolean hasChecksum, Runnable abort) {}
