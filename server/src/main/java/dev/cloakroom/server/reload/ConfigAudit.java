package dev.cloakroom.server.reload;

import dev.cloakroom.journal.audit.AuditLog;
import dev.cloakroom.server.config.ConfigSnapshot;
import dev.cloakroom.spi.io.DurableFiles;
import dev.cloakroom.spi.io.Failures;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Records in the audit log which settings have changed, by a reload or between two starts. It compares digests, which it keeps in the
 * node's private data folder because they can cover secrets.
 */
public record ConfigAudit(Path file, AuditLog log) {
    private static final Logger LOG = LoggerFactory.getLogger(ConfigAudit.class);
    private static final int MAX_LISTED = 100;

    /** The first configuration of a data folder is not a change. {@code source} is the file or a central version. */
    void recordChanges(ConfigSnapshot next, String source) {
        Map<String, String> digests = next.digests();
        try {
            if (Files.exists(file)) {
                List<String> changed = changedPaths(Files.readAllLines(file), digests);
                if (changed.isEmpty()) {
                    return;
                }
                log.add(log.entry(
                                log.thisNode(),
                                "config-changed",
                                "The node has applied " + source + ", which changes "
                                        + String.join(", ", changed.subList(0, Math.min(MAX_LISTED, changed.size())))
                                        + (changed.size() > MAX_LISTED ? " and more." : "."))
                        .counts(Map.of("settings", (long) changed.size())));
            }
            Path fresh = Files.write(
                    file.resolveSibling(file.getFileName() + ".new"),
                    lines(digests).toList());
            DurableFiles.sync(fresh);
            Files.move(fresh, file, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            // A node must start even on a full disk, so that it can free space. The change is then recorded again
            // later.
            LOG.warn("The digests of the settings cannot be kept: {}", Failures.describe(e));
        }
    }

    /** Names each setting as exactly as possible: {@code tokens.ops.allow}, and not also {@code tokens}. */
    private static List<String> changedPaths(List<String> stored, Map<String, String> digests) {
        Set<String> before = Set.copyOf(stored);
        Set<String> after = lines(digests).collect(Collectors.toSet());
        NavigableSet<String> paths = Stream.concat(before.stream(), after.stream())
                .filter(line -> !before.contains(line) || !after.contains(line))
                .map(line -> StringUtils.substringAfter(line, ' '))
                .collect(Collectors.toCollection(TreeSet::new));
        return paths.stream()
                .filter(path -> !String.valueOf(paths.ceiling(path + ".")).startsWith(path + "."))
                .toList();
    }

    private static Stream<String> lines(Map<String, String> digests) {
        return digests.entrySet().stream().map(setting -> setting.getValue() + " " + setting.getKey());
    }
}
