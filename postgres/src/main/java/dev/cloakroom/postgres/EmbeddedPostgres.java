package dev.cloakroom.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import org.apache.commons.io.file.PathUtils;

/** A running PostgreSQL that listens on loopback and accepts only its generated password. */
public final class EmbeddedPostgres implements AutoCloseable {
    public static final String USER = "cloakroom";

    private final Path home;
    private final Path data;
    private final ProcessRunner runner;
    private int port;
    private boolean closed;

    private EmbeddedPostgres(Path home, ProcessRunner runner) {
        this.home = home;
        this.data = home.resolve("data");
        this.runner = runner;
    }

    /**
     * Starts the database in {@code folder}, and creates it on first use. A server that a killed process left running
     * is restarted. The caller must ensure that no other process uses the folder.
     *
     * @param environment may name the binaries in {@code CLOAKROOM_POSTGRES}: a folder, or {@code bundled}
     */
    public static EmbeddedPostgres start(Path folder, Map<String, String> environment) throws IOException {
        Path home = Files.createDirectories(folder).toRealPath();
        Path versionFile = home.resolve("data/PG_VERSION");
        OptionalInt major = Files.exists(versionFile)
                ? OptionalInt.of(Integer.parseInt(Files.readString(versionFile).strip()))
                : OptionalInt.empty();
        Path binaries = new BinaryLocator(home, environment).find(major);
        EmbeddedPostgres postgres = new EmbeddedPostgres(home, ProcessRunner.create(binaries, home));
        if (major.isEmpty()) {
            postgres.create();
        }
        postgres.stopLeftoverServer();
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            postgres.port = free.getLocalPort();
        }
        postgres.launch();
        postgres.writeServiceFile();
        return postgres;
    }

    public String url() {
        return "jdbc:postgresql://127.0.0.1:" + port + "/postgres";
    }

    public String password() throws IOException {
        return Files.readString(home.resolve("password")).strip();
    }

    /** The folder of the binaries in use. */
    public Path binaries() {
        return runner.folder();
    }

    /** Restarts the server on the same port if it has stopped unexpectedly. Returns whether it was restarted. */
    public synchronized boolean restartIfStopped() throws IOException {
        if (closed || isRunning()) {
            return false;
        }
        Files.deleteIfExists(data.resolve("postmaster.pid"));
        launch();
        return true;
    }

    @Override
    public synchronized void close() throws IOException {
        closed = true;
        stop();
    }

    private void stop() throws IOException {
        if (isRunning()) {
            runner.run("pg_ctl", "stop", "-D", "data", "-m", "fast", "-w", "-t", "300");
        }
    }

    /** Creates the database in a temporary folder and renames that, so an interruption leaves no partial database. */
    private void create() throws IOException {
        Path fresh = home.resolve("data.new");
        if (Files.exists(fresh)) {
            PathUtils.deleteDirectory(fresh);
        }
        byte[] secret = new byte[24];
        new SecureRandom().nextBytes(secret);
        Path password = home.resolve("password");
        Files.deleteIfExists(password);
        Files.createFile(password, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
        Files.writeString(password, HexFormat.of().formatHex(secret), StandardOpenOption.SYNC);
        runner.giveToDatabaseUser(password);
        runner.run(
                "initdb",
                "-D",
                "data.new",
                "-U",
                USER,
                "--pwfile=password",
                "--auth=scram-sha-256",
                "--encoding=UTF8",
                "--locale=C",
                "--data-checksums");
        Files.writeString(
                fresh.resolve("postgresql.conf"),
                "include 'cloakroom.conf'\n",
                StandardOpenOption.APPEND,
                StandardOpenOption.SYNC);
        Files.move(fresh, data, StandardCopyOption.ATOMIC_MOVE);
        try (FileChannel entries = FileChannel.open(home)) {
            entries.force(true);
        }
    }

    /** Writes {@code pg_service.conf}, so that the owner can connect with {@code psql} without knowing the port. */
    private void writeServiceFile() {
        Path file = home.resolve("pg_service.conf");
        try {
            Files.deleteIfExists(file);
            Files.createFile(file, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
            Files.writeString(
                    file,
                    "[cloakroom]\nhost=127.0.0.1\nport=%d\ndbname=postgres\nuser=%s\npassword=%s\noptions=-c search_path=public\n"
                            .formatted(port, USER, password()));
        } catch (IOException e) {
            // A node must start even on a full disk, so that it can free space.
        }
    }

    /** Stops a server that a dead process left running. Reusing it would let that process's statements run on. */
    private void stopLeftoverServer() throws IOException {
        stop();
        Files.deleteIfExists(data.resolve("postmaster.pid"));
    }

    private void launch() throws IOException {
        SettingsFile.update(data, runner);
        // The paths are relative because pg_ctl passes these arguments through a shell.
        runner.run(
                "pg_ctl",
                "start",
                "-D",
                "data",
                "-l",
                "postgres.log",
                "-w",
                "-t",
                "600",
                "-o",
                "-p " + port + " -c " + clusterNameOption(String.valueOf(port)));
    }

    /** Also checks the process, because the pid file survives a reboot and is copied with the folder. */
    private boolean isRunning() throws IOException {
        List<String> lines;
        try {
            lines = Files.readAllLines(data.resolve("postmaster.pid"), UTF_8);
        } catch (NoSuchFileException e) {
            return false;
        }
        if (lines.size() < 4 || !Path.of(lines.get(1)).normalize().equals(data)) {
            return false;
        }
        return ProcessHandle.of(Long.parseLong(lines.get(0)))
                .flatMap(process -> process.info().commandLine())
                .filter(command -> command.contains(clusterNameOption(lines.get(3))))
                .isPresent();
    }

    private static String clusterNameOption(String port) {
        return "cluster_name=cloakroom-" + port;
    }
}
