package dev.cloakroom.routes.receive;

import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/**
 * The bytes that one request adds to a resumable upload.
 *
 * @param length that of the whole upload, if the request declares it
 * @param size that of the piece, or -1 if it is not declared
 * @param isChecked whether the body has a checksum that it fails only at its end, so that no part of it can be kept
 * @param cutOff makes a read of the body fail, from any thread
 */
public record Piece(
        long offset, @Nullable Long length, long size, InputStream body, boolean isChecked, Runnable cutOff) {}
