package dev.cloakroom.connectors.common;

import dev.cloakroom.spi.config.ConfigException;
import dev.cloakroom.spi.config.ConfigSection;
import dev.cloakroom.spi.config.ConfigValue;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.net.URI;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Settings for a provider, from maps, lists and strings. It has only the methods that providers of steps and outlets use. */
public final class TestSettings {
    private TestSettings() {}

    /** Paths are relative to the folder. */
    public static ConfigSection of(Path folder, Map<?, ?> values) {
        return new ConfigSection() {
            @Override
            public Optional<ConfigValue> get(String key) {
                return Optional.ofNullable(values.get(key)).map(found -> value(folder, key, found));
            }

            @Override
            public ConfigValue require(String key) {
                return get(key).orElseThrow(() -> new ConfigException("needs the key " + key));
            }

            @Override
            public ConfigValue getOrEmpty(String key) {
                return get(key).orElse(value(folder, key, Map.of()));
            }
        };
    }

    private static ConfigValue value(Path folder, String key, Object content) {
        String text = content.toString();
        InvocationHandler handler = (proxy, method, arguments) -> switch (method.getName()) {
            case "asString", "oneOf" ->
                arguments != null && arguments[0] instanceof Class<?> type
                        ? Stream.of(type.getEnumConstants())
                                .filter(one -> one.toString().equalsIgnoreCase(text))
                                .findFirst()
                                .orElseThrow()
                        : text;
            case "asBoolean" -> Boolean.valueOf(text);
            case "asPath", "asInputFile" -> folder.resolve(text);
            case "asTimeZone" -> ZoneId.of(text);
            case "asBaseUrl" -> URI.create(text);
            case "isEmpty" -> content.equals(Map.of());
            case "asSection" -> of(folder, (Map<?, ?>) content);
            case "asListOrSingle" ->
                (content instanceof List<?> list ? list : List.of(content))
                        .stream().map(one -> value(folder, key, one)).toList();
            case "asMap" ->
                ((Map<?, ?>) content)
                        .entrySet().stream()
                                .collect(Collectors.toMap(
                                        Map.Entry::getKey,
                                        entry -> value(folder, entry.getKey().toString(), entry.getValue())));
            case "error" -> new ConfigException(key + " " + arguments[0]);
            case "parse" -> parse(key, text, arguments[0]);
            default -> throw new UnsupportedOperationException(method.getName());
        };
        return (ConfigValue) Proxy.newProxyInstance(
                TestSettings.class.getClassLoader(), new Class<?>[] {ConfigValue.class}, handler);
    }

    @SuppressWarnings("unchecked") // ConfigValue.parse takes a function of a string.
    private static Object parse(String key, String text, Object parser) {
        try {
            return ((Function<String, ?>) parser).apply(text);
        } catch (IllegalArgumentException e) {
            throw new ConfigException(key + " " + e.getMessage());
        }
    }
}
