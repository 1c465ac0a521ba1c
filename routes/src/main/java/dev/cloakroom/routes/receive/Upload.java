package dev.cloakroom.routes.receive;

import dev.cloakroom.sql.Envelope;
import java.io.InputStream;

/** An incoming payload, with the metadata that its sender gave. */
public record Upload(Envelope envelope, InputStream body) {}
