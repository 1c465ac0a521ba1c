package dev.cloakroom.connectors.zip;

import dev.cloakroom.connectors.common.StepResults;
import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.spi.io.Failures;
import dev.cloakroom.spi.step.StepException;
import dev.cloakroom.spi.step.StepInput;
import dev.cloakroom.spi.step.StepOutput;
import dev.cloakroom.spi.step.StreamStep;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.zip.CRC32;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipFile;
import org.apache.commons.compress.archivers.zip.ZipMethod;
import org.apache.commons.lang3.StringUtils;

/** Makes a result of each file that a ZIP archive's central directory lists. */
final class UnzipStep implements StreamStep {
    private static final int MAX_FILES = 10_000;

    /** The other methods can ask for gigabytes of memory. */
    private static final Set<Integer> METHODS = Set.of(
            ZipMethod.STORED.getCode(),
            ZipMethod.DEFLATED.getCode(),
            ZipMethod.ENHANCED_DEFLATED.getCode(),
            ZipMethod.BZIP2.getCode());

    @Override
    public Effect effect() {
        return Effect.SPLITS;
    }

    @Override
    public void apply(StepInput input, StepOutput output) throws IOException, StepException {
        ArchiveChannel channel = new ArchiveChannel(input.randomAccess());
        try (ZipFile archive = open(channel)) {
            channel.endDirectory();
            List<ZipArchiveEntry> files = Collections.list(archive.getEntries()).stream()
                    .filter(entry -> !EntryPaths.isIgnored(EntryPaths.of(entry)))
                    .toList();
            check(files, channel.size(), output);
            for (ZipArchiveEntry file : files) {
                String path = EntryPaths.of(file);
                output.nextResult();
                output.setName(path.substring(path.lastIndexOf('/') + 1));
                output.setContentType(StepResults.contentTypeOf(path));
                output.setProperty("archive", input.name());
                output.setProperty("path", path);
                extract(archive, file, output.bytes());
            }
        }
    }

    private static ZipFile open(ArchiveChannel channel) throws StepException {
        try {
            return ZipFile.builder()
                    .setSeekableByteChannel(channel)
                    .setCharset(EntryPaths.DEFAULT_CHARSET)
                    .setIgnoreLocalFileHeader(true)
                    .get();
        } catch (ProblemException e) {
            throw e;
        } catch (IOException | RuntimeException e) {
            throw new StepException("it is not a complete ZIP archive. It may be cut off, or in another format", e);
        }
    }

    /** Refuses what the directory shows to be wrong, before anything is written. */
    private static void check(List<ZipArchiveEntry> files, long archiveSize, StepOutput output)
            throws IOException, StepException {
        if (files.isEmpty()) {
            throw new StepException("the archive has no files");
        }
        if (files.size() > MAX_FILES) {
            throw new ProblemException(
                    ErrorCode.TOO_LARGE,
                    "The step unzip takes at most " + MAX_FILES + " files, and the archive has " + files.size()
                            + ". Send several smaller archives.");
        }
        long total = 0;
        long unclaimed = archiveSize;
        for (ZipArchiveEntry file : files) {
            if (file.getGeneralPurposeBit().usesEncryption()) {
                throw rejected(file, "has a password. Send the archive without one");
            }
            if (!METHODS.contains(file.getMethod())) {
                throw rejected(
                        file,
                        "is compressed with "
                                + Objects.toString(
                                        ZipMethod.getMethodByCode(file.getMethod()), "method " + file.getMethod())
                                + ". Use Deflate, Deflate64 or BZip2");
            }
            if (file.isUnixSymlink()) {
                throw rejected(file, "is a symbolic link");
            }
            unclaimed -= file.getCompressedSize();
            if (unclaimed < 0) {
                throw rejected(
                        file,
                        "has bytes that are missing or belong to another entry. An archive must not be split into several files");
            }
            total += Math.min(file.getSize(), Long.MAX_VALUE - total);
        }
        output.requireRoomFor(total);
    }

    /** The library checks neither an entry's size nor its CRC. */
    private static void extract(ZipFile archive, ZipArchiveEntry file, OutputStream result) throws StepException {
        CRC32 checksum = new CRC32();
        AtomicLong size = new AtomicLong();
        try (InputStream bytes = archive.getInputStream(file)) {
            StepResults.copy(bytes, result, (block, count) -> {
                checksum.update(block, 0, count);
                if (size.addAndGet(count) > file.getSize()) {
                    throw new IOException("it is larger than the archive declares");
                }
            });
        } catch (ProblemException e) {
            throw e;
        } catch (IOException | RuntimeException e) {
            throw new StepException(quoted(file) + " is damaged: " + Failures.describe(e), e);
        }
        if (size.get() != file.getSize() || checksum.getValue() != file.getCrc()) {
            throw rejected(file, "is damaged: it fails its checksum");
        }
    }

    private static StepException rejected(ZipArchiveEntry file, String reason) {
        return new StepException(quoted(file) + " " + reason);
    }

    private static String quoted(ZipArchiveEntry file) {
        return "the entry " + Json.write(StringUtils.abbreviate(EntryPaths.of(file), 300));
    }
}
