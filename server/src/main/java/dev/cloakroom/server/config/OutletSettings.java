package dev.cloakroom.server.config;

import dev.cloakroom.routes.outlet.FileNames;
import java.nio.file.Path;

/** A folder outlet. */
public record OutletSettings(Path path, FileNames fileName, FileNames.IfExists ifExists) {}
