package dev.cloakroom.server.config;

import dev.cloakroom.routes.outlet.FileNames;
import dev.cloakroom.routes.outlet.FileNames.IfExists;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** The keys of outlets and their defaults. */
final class OutletReader {
    private OutletReader() {}

    static Map<String, OutletSettings> outlets(Value value, Path data, Folders folders) {
        Map<String, OutletSettings> outlets = value.named((name, outlet) -> outlet(outlet, folders));
        if (outlets.size() > 1) {
            throw value.wrong("can hold only one outlet");
        }
        return outlets.isEmpty()
                ? Map.of(
                        "out",
                        new OutletSettings(
                                folders.apart(data.resolve("out"), value), new FileNames("{name}"), IfExists.RENAME))
                : outlets;
    }

    private static OutletSettings outlet(Value value, Folders folders) {
        Section outlet = value.section("type", "path", "fileName", "ifExists");
        outlet.require("type").oneOf(List.of("folder"));
        Value path = outlet.require("path");
        return new OutletSettings(
                folders.apart(path.file(), path),
                outlet.get("fileName").map(name -> name.as(FileNames::new)).orElse(new FileNames("{name}")),
                outlet.get("ifExists")
                        .map(choice -> choice.oneOf(IfExists.class))
                        .orElse(IfExists.FAIL));
    }
}
