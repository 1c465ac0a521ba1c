package dev.cloakroom.routes.receive;

import dev.cloakroom.sql.Envelope;
import java.io.InputStream;

/** A payload on its way in, with what its sender said about it. */
public record Upload(Envelope envelope, InputStream body) {}
