package dev.cloakroom.connectors.common;

import dev.cloakroom.spi.io.DurableFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Reads a folder as a receiver does, which ignores hidden files. */
public final class VisibleFiles {
    private VisibleFiles() {}

    public static List<byte[]> contents(Path folder) throws IOException {
        List<byte[]> contents = new ArrayList<>();
        for (Path file : DurableFiles.list(folder, "[!.]*")) {
            contents.add(Files.readAllBytes(file));
        }
        return contents;
    }
}
