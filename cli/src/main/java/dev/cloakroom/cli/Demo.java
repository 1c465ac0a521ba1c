package dev.cloakroom.cli;

import dev.cloakroom.client.Cloakroom;
import dev.cloakroom.client.Parcel;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.server.config.Config;
import dev.cloakroom.server.config.ListenAddress;
import dev.cloakroom.sql.journal.JournalEntry;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import me.tongfei.progressbar.ProgressBar;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.io.file.PathUtils;
import org.jspecify.annotations.Nullable;

/** Sends one message through a real node that runs in a temporary folder, and prints each step. */
final class Demo {
    private static final int GENERATED_MIB = 64;

    private final BlockingQueue<JournalEntry> steps = new LinkedBlockingQueue<>();
    private final LocalNode node = new LocalNode();
    private final Path home;

    private Demo(Path home) {
        this.home = home;
    }

    static int run(@Nullable Path file) throws IOException, InterruptedException {
        if (file != null && !Files.isRegularFile(file)) {
            throw new CommandException(
                    Main.EXIT_USAGE, file + " is not a file. Specify a file, or omit it to send generated data.");
        }
        System.setProperty("cloakroom.log", "WARN");
        Demo demo = new Demo(Files.createTempDirectory(
                "cloakroom-demo", PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx--x--x"))));
        Runtime.getRuntime().addShutdownHook(new Thread(demo::cleanUp));
        return demo.show(file == null ? demo.generate() : file);
    }

    private int show(Path file) throws IOException, InterruptedException {
        Terminal.print("Starting PostgreSQL, Artemis and a node in " + home);
        URI url =
                node.start(Config.defaults(new Config.Overrides(home, new ListenAddress("127.0.0.1", 0))), steps::add);
        Parcel parcel = Parcel.of(file);
        Terminal.print("Sending " + file + " (" + Terminal.size(Files.size(file)) + ") to " + url);
        Message message;
        try (ProgressBar bar = Terminal.progress("upload", parcel.size()).orElse(null)) {
            message = Cloakroom.at(url).send("default", bar == null ? parcel : parcel.onProgress(bar::stepTo));
        }
        printSteps();
        String sent = sha256(file);
        String delivered = sha256(home.resolve("out").resolve(message.name()));
        Terminal.table(List.of(List.of("SHA-256 sent", sent), List.of("SHA-256 delivered", delivered)));
        if (!sent.equals(delivered)) {
            throw new CommandException(
                    Main.EXIT_FAILED,
                    "The delivered file differs from " + file + ". Did the file change during the demo?");
        }
        Terminal.print("The checksums match.");
        return Main.EXIT_OK;
    }

    /** Prints the steps in their logical order. Different threads report them, so they can arrive out of order. */
    private void printSteps() throws InterruptedException {
        Map<String, String> textByStep = new HashMap<>();
        for (String next : List.of("received", "placeholder", "delivered", "ACK", "deleted")) {
            while (!textByStep.containsKey(next)) {
                JournalEntry step = steps.take();
                if ("attempt-failed".equals(step.step())) {
                    throw new CommandException(Main.EXIT_FAILED, "The delivery failed. " + step.text());
                }
                textByStep.put(String.valueOf(step.step()), step.text());
            }
            Terminal.print(String.format(Locale.ROOT, "  %-12s %s", next, textByStep.get(next)));
        }
    }

    private Path generate() throws IOException {
        Path file = home.resolve("generated.bin");
        SplittableRandom random = new SplittableRandom();
        byte[] block = new byte[1 << 20];
        try (OutputStream out = Files.newOutputStream(file)) {
            for (int i = 0; i < GENERATED_MIB; i++) {
                random.nextBytes(block);
                out.write(block);
            }
        }
        return file;
    }

    private static String sha256(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            return DigestUtils.sha256Hex(in);
        }
    }

    private void cleanUp() {
        node.close();
        try {
            PathUtils.deleteDirectory(home);
        } catch (IOException e) {
            Terminal.error("The folder " + home + " could not be removed: " + e.getMessage());
        }
    }
}
