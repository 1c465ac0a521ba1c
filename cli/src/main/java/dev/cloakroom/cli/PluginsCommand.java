package dev.cloakroom.cli;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "plugins",
        footer = {"  cloakroom plugins", "  cloakroom plugins --config cloakroom.yaml --json"},
        description = "Lists each type of outlet, source, store and step with its jar. It needs no running node."
                + " Exits with 1 if a plug-in cannot be loaded.")
final class PluginsCommand implements Callable<Integer> {
    @Option(
            names = "--config",
            paramLabel = "FILE",
            description = "Also list the jars in this configuration's plugins folder.")
    private @Nullable Path file;

    @Option(names = "--json", description = "Print JSON.")
    private boolean json;

    /** What the command prints. */
    record Listing(List<Item> items, List<String> problems) {}

    /** One type. */
    record Item(String kind, String type, String jar) {}

    @Override
    public Integer call() {
        Listing listing = LocalNode.listPlugins(file);
        if (json) {
            Terminal.json(listing);
        } else {
            List<List<String>> rows = new ArrayList<>(List.of(List.of("KIND", "TYPE", "JAR")));
            listing.items().forEach(item -> rows.add(List.of(item.kind(), item.type(), item.jar())));
            Terminal.table(rows);
        }
        listing.problems().forEach(Terminal::error);
        return listing.problems().isEmpty() ? Main.EXIT_OK : Main.EXIT_FAILED;
    }
}
