package dev.cloakroom.postgres;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds PostgreSQL's programs: the machine's own first, and the bundled ones where it has none. */
final class Binaries {
    private static final String CHOICE = "CLOAKROOM_POSTGRES";
    private static final int OLDEST = 15;
    private static final int BUNDLED = 18;
    private static final Pattern VERSION = Pattern.compile("\\(PostgreSQL\\) (\\d+)");

    private final Path home;
    private final Map<String, String> environment;

    Binaries(Path home, Map<String, String> environment) {
        this.home = home;
        this.environment = environment;
    }

    /** The folder of a fitting version's programs. Existing data fits only the major version that made it. */
    Path find(OptionalInt required) throws IOException {
        String choice = environment.getOrDefault(CHOICE, "");
        List<Path> candidates = switch (choice) {
            case "" -> installed();
            case "bundled" -> List.of();
            default -> List.of(Path.of(choice).toAbsolutePath());
        };
        for (Path folder : candidates) {
            int major = majorVersion(folder);
            if (required.isPresent() ? major == required.getAsInt() : major >= OLDEST) {
                return folder;
            }
        }
        if (choice.isEmpty() || choice.equals("bundled")) {
            Path unpacked = home.resolve("bundled-" + required.orElse(BUNDLED));
            if (required.orElse(BUNDLED) == BUNDLED) {
                BundledBinaries.install(unpacked);
            }
            if (Files.isDirectory(unpacked)) {
                return unpacked.resolve("bin");
            }
        }
        String wanted = required.isPresent()
                ? "PostgreSQL " + required.getAsInt() + ", which made the database in " + home + ","
                : "PostgreSQL " + OLDEST + " or newer";
        throw new IOException(wanted + " was not found" + (choice.isEmpty() ? "" : " in " + CHOICE + "=" + choice)
                + ". Install it, or set " + CHOICE + " to the folder that holds its initdb and pg_ctl.");
    }

    private List<Path> installed() throws IOException {
        List<Path> folders = new ArrayList<>();
        Path debian = Path.of("/usr/lib/postgresql");
        if (Files.isDirectory(debian)) {
            try (Stream<Path> versions = Files.list(debian)) {
                versions.sorted(Comparator.reverseOrder()).forEach(version -> folders.add(version.resolve("bin")));
            }
        }
        Optional.ofNullable(environment.get("CONDA_PREFIX")).ifPresent(conda -> folders.add(Path.of(conda, "bin")));
        Pattern.compile(File.pathSeparator)
                .splitAsStream(environment.getOrDefault("PATH", ""))
                .map(Path::of)
                .filter(Path::isAbsolute)
                .forEach(folders::add);
        return folders;
    }

    /** Zero if the folder holds no working server. */
    private static int majorVersion(Path folder) {
        if (!Stream.of("postgres", "initdb", "pg_ctl").map(folder::resolve).allMatch(Files::isExecutable)) {
            return 0;
        }
        try {
            Matcher version = VERSION.matcher(
                    Programs.output(folder, List.of(folder.resolve("postgres").toString(), "-V")));
            return version.find() ? Integer.parseInt(version.group(1)) : 0;
        } catch (IOException e) {
            return 0;
        }
    }
}
