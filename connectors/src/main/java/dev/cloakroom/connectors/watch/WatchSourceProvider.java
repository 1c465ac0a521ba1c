package dev.cloakroom.connectors.watch;

import dev.cloakroom.spi.config.ConfigSection;
import dev.cloakroom.spi.config.ConfigValue;
import dev.cloakroom.spi.config.FolderUse;
import dev.cloakroom.spi.source.SourceDefinition;
import dev.cloakroom.spi.source.SourceProvider;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Reads the settings of an inbox's watched folder. */
public final class WatchSourceProvider implements SourceProvider {
    @Override
    public String type() {
        return "watch";
    }

    @Override
    public List<String> keys() {
        return List.of("watch", "keepOriginals");
    }

    @Override
    public SourceDefinition parse(ConfigSection inbox) {
        Duration keepOriginals = inbox.get("keepOriginals")
                .map(ConfigValue::asDuration)
                .orElse(FolderSourceDefinition.DEFAULT_KEEP_ORIGINALS);
        ConfigSection watch =
                inbox.require("watch").asSection("path", "settle", "include", "exclude", "recursive", "readyFile");
        boolean isRecursive = watch.get("recursive").map(ConfigValue::asBoolean).orElse(false);
        ReadyFile readyFile =
                watch.get("readyFile").map(name -> name.parse(ReadyFile::new)).orElse(null);
        Optional<List<Glob>> exclude = watch.get("exclude").map(list -> globs(list, Glob::new));
        return new FolderSourceDefinition(
                watch.require("path").asFolder(isRecursive ? FolderUse.SOURCE_TREE : FolderUse.SOURCE),
                watch.get("settle").map(ConfigValue::asPositiveDuration).orElse(FolderSourceDefinition.DEFAULT_SETTLE),
                keepOriginals,
                watch.get("include")
                        .map(list -> globs(
                                list, exclude.isPresent() ? Glob::new : WatchSourceProvider::notExcludedByDefault))
                        .orElse(FolderSourceDefinition.DEFAULT_INCLUDE),
                exclude.orElse(FolderSourceDefinition.DEFAULT_EXCLUDE),
                isRecursive,
                readyFile);
    }

    private static List<Glob> globs(ConfigValue list, Function<String, Glob> parser) {
        return list.asListOrSingle().stream().map(glob -> glob.parse(parser)).toList();
    }

    private static Glob notExcludedByDefault(String text) {
        Glob glob = new Glob(text);
        if (FolderSourceDefinition.DEFAULT_EXCLUDE.stream().anyMatch(excluded -> excluded.covers(glob))) {
            throw new IllegalArgumentException("matches only names that are excluded by default. Write an extension as"
                    + " \"*.csv\", or set exclude to receive hidden or temporary files");
        }
        return glob;
    }
}
