package dev.cloakroom.connectors.sftp;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tracks the temporary files of one SFTP outlet on one node, and how its server handles renames. */
final class SftpTempFiles {
    private static final Logger LOG = LoggerFactory.getLogger(SftpTempFiles.class);
    private static final String SUFFIX = ".part";

    /**
     * Shared by all instances, because after a reload the old and the new instance of an outlet both run for a while.
     */
    private static final Set<String> IN_USE = ConcurrentHashMap.newKeySet();

    private final String prefix;

    /** A crash or a broken connection may have left a temporary file. */
    private final AtomicBoolean mayHaveLeftovers = new AtomicBoolean(true);

    private volatile boolean renameWasDenied;
    private volatile @Nullable Boolean renameReplaces;

    /** {@code owner} distinguishes this outlet's temporary files from those of any other outlet or node. */
    SftpTempFiles(String owner) {
        this.prefix = ".cloakroom." + owner + ".";
    }

    /** Returns a new temporary name, which counts as in use until it is released. */
    String reserve() {
        String name = prefix + UUID.randomUUID() + SUFFIX;
        IN_USE.add(name);
        return name;
    }

    void release(String name, boolean mayBeLeft) {
        IN_USE.remove(name);
        if (mayBeLeft) {
            mayHaveLeftovers.set(true);
        }
    }

    synchronized void removeLeftovers(SftpFolder folder) {
        if (mayHaveLeftovers.getAndSet(false)) {
            try {
                for (String name : folder.listNames(prefix)) {
                    if (!IN_USE.contains(name)) {
                        folder.remove(name);
                    }
                }
            } catch (IOException | UncheckedIOException e) {
                LOG.debug("{} cannot be listed, as is usual for an upload-only account", folder.root(), e);
            }
        }
    }

    void recordRenameDenied() {
        renameWasDenied = true;
    }

    /**
     * If a rename was denied earlier, tests renaming with an empty file, so that no payload is uploaded for nothing.
     * Throws if the test fails.
     */
    synchronized void checkRenameIsAllowed(SftpFolder folder) throws IOException {
        if (renameWasDenied) {
            folder.remove(renameTestFile(folder));
            renameWasDenied = false;
        }
    }

    /** Creates, renames and deletes an empty temporary file. */
    synchronized void checkCreateAndRename(SftpFolder folder) throws IOException {
        String name = prefix + UUID.randomUUID() + SUFFIX;
        folder.create(name).close();
        folder.remove(name);
        folder.remove(renameTestFile(folder));
    }

    /** Whether the server lets a plain rename replace a file. It is tested once, with two empty files. */
    synchronized boolean renameReplaces(SftpFolder folder) throws IOException {
        Boolean replaces = renameReplaces;
        if (replaces == null) {
            String existing = renameTestFile(folder);
            String source = createTestFile(folder);
            try {
                folder.rename(source, existing);
                replaces = true;
            } catch (IOException e) {
                if (!SftpFolder.isRejection(e)) {
                    throw e;
                }
                replaces = false;
                folder.remove(source);
            }
            folder.remove(existing);
            renameReplaces = replaces;
        }
        return replaces;
    }

    /** Creates the test file, renames it, and returns its new name. */
    private String renameTestFile(SftpFolder folder) throws IOException {
        String source = createTestFile(folder);
        String renamed = prefix + UUID.randomUUID() + SUFFIX;
        try {
            folder.rename(source, renamed);
            return renamed;
        } catch (IOException e) {
            folder.remove(source);
            throw e;
        }
    }

    /**
     * The test file always has the same name, so an account that may neither rename nor delete is left with only one.
     */
    private String createTestFile(SftpFolder folder) throws IOException {
        String name = prefix + "test" + SUFFIX;
        try {
            folder.create(name).close();
        } catch (IOException e) {
            if (!SftpFolder.isRejection(e)) {
                throw e;
            }
            LOG.debug("{} was not created, and may exist already", name, e);
        }
        return name;
    }
}
