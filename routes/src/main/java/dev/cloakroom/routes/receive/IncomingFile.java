package dev.cloakroom.routes.receive;

import dev.cloakroom.sql.payload.UploadMetadata;
import java.io.InputStream;

/** An incoming payload, with the metadata that its sender gave. */
public record IncomingFile(UploadMetadata metadata, InputStream body) {}
