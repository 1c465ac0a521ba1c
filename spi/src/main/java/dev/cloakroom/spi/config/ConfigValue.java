package dev.cloakroom.spi.config;

import java.net.URI;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * One value in the configuration. References such as {@code ${NAME}} are already filled in. Each method throws a {@link
 * ConfigException} with the file, the line and the key if the value has the wrong form.
 */
public interface ConfigValue {
    /**
     * Reads a single value with a parser. The parser rejects it with an {@link IllegalArgumentException} whose message
     * follows the key, such as "must be a port number".
     */
    <T> T parse(Function<String, T> parser);

    String asString();

    boolean asBoolean();

    int asInt(int min, int max);

    default int asPositiveInt(int max) {
        return asInt(1, max);
    }

    /** A number of bytes, written as {@code 512MiB} or {@code 10GB}. */
    long asSize();

    /** A duration, written as {@code 200ms}, {@code 30s} or {@code 21d}. */
    Duration asDuration();

    Duration asPositiveDuration();

    /** Reads a time zone, such as {@code Europe/Berlin}. */
    default ZoneId asTimeZone() {
        try {
            return ZoneId.of(asString());
        } catch (DateTimeException e) {
            throw error("must be a time zone such as Europe/Berlin");
        }
    }

    /** A positive duration of at most this many days. */
    Duration asDurationUpToDays(int days);

    /** One of the words, ignoring case. */
    String oneOf(Collection<String> words);

    /** The constant whose name was typed, ignoring case. */
    <E extends Enum<E>> E oneOf(Class<E> type);

    /** An absolute path. A relative one starts at the folder of the configuration file. */
    Path asPath();

    /** The path of a folder, which is checked against the node's other folders. */
    default Path asFolder(FolderUse use) {
        return claimFolder(asPath(), use);
    }

    /** As {@link #asFolder}, for a folder that this value names in another way, such as in a URI. Returns the folder. */
    Path claimFolder(Path folder, FolderUse use);

    /** The path of a file that the caller reads while it parses. A reload counts a change of that file as a new setting. */
    Path asInputFile();

    /** The UTF-8 text of an {@linkplain #asInputFile input file}, without its last line break. */
    String asFileContent();

    /** An HTTP or HTTPS URL without a login, a query, or a slash at its end. */
    URI asBaseUrl();

    /** A section with the keys {@code url}, {@code user} and {@code password}. Empty if it has none of them. */
    Optional<DatabaseLogin> asDatabaseLogin();

    /** A mapping that may have these keys and no others. */
    ConfigSection asSection(String... keys);

    /** A mapping with any keys, in their order. */
    Map<String, ? extends ConfigValue> asMap();

    List<? extends ConfigValue> asList();

    /** A list, or a single value as a list of one. */
    List<? extends ConfigValue> asListOrSingle();

    /** Whether the key is missing or has no value. */
    boolean isEmpty();

    /** An error to throw. The text follows the key in the message, such as "must be a port number". Quote no secret. */
    ConfigException error(String problem);
}
