package dev.cloakroom.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.client.Cloakroom;
import dev.cloakroom.client.OpenTransaction;
import dev.cloakroom.client.Parcel;
import dev.cloakroom.client.Query;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.MessagePage;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.protocol.State;
import dev.cloakroom.protocol.Transaction;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import me.tongfei.progressbar.ProgressBar;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "send",
        footer = {
            "  cloakroom send --inbox orders -p region=eu --wait big.iso",
            "  cloakroom send --atomic data.csv manifest.json"
        },
        description = "Uploads files, and prints one message id per line."
                + " If it is interrupted, run the same command again to resume.")
final class SendCommand implements Callable<Integer> {
    @Mixin
    private NodeOptions node = new NodeOptions();

    @Parameters(paramLabel = "FILE", arity = "1..*", description = "A file, or - for standard input.")
    private List<Path> files = new ArrayList<>();

    @Option(names = "--inbox", paramLabel = "NAME", description = "The inbox to upload to. Default: default.")
    private String inbox = "default";

    @Option(names = "--name", paramLabel = "NAME", description = "The message's name. Default: the file's name.")
    private @Nullable String name;

    @Option(names = "--sender", paramLabel = "SENDER", description = "The sender's name.")
    private @Nullable String sender;

    @Option(names = "--type", paramLabel = "TYPE", description = "The content type. Default: application/octet-stream.")
    private @Nullable String type;

    @Option(
            names = "--key",
            paramLabel = "KEY",
            description = "An idempotency key: sending again with the same key creates no duplicate message."
                    + " With several files, each file's key is KEY/NAME.")
    private @Nullable String key;

    @Option(
            names = {"-p", "--property"},
            paramLabel = "KEY=VALUE",
            description = "A message property that filters can use for routing.")
    private Map<String, String> properties = new LinkedHashMap<>();

    @Option(names = "--parent", paramLabel = "ID", description = "The id of the message that this one was made from.")
    private @Nullable UUID parent;

    @Option(names = "--atomic", description = "Commit all files together, or none.")
    private boolean atomic;

    @Option(
            names = "--wait",
            description = "Wait for delivery. Exit with 0 when all messages are delivered,"
                    + " or with 1 if any is suspended or terminated.")
    private boolean wait;

    private @Nullable Instant lastRetryReportAt;

    /** Uploads one parcel, either directly or within a transaction. */
    private interface UploadFunction<T> {
        T send(String inbox, Parcel parcel) throws IOException;
    }

    @Override
    public Integer call() throws IOException {
        validateOptions();
        Cloakroom cloakroom = node.connect();
        // Check all files first, so that a mistake in the last name is found before any file is uploaded.
        List<Parcel> parcels = new ArrayList<>();
        for (Path file : files) {
            parcels.add(parcel(file));
        }
        List<UUID> sent;
        try (SendResumeFile resumeFile = openResumeFile()) {
            for (int i = 0; i < parcels.size(); i++) {
                parcels.get(i)
                        .key(
                                key == null
                                        ? resumeFile.token() + "/" + i
                                        : files.size() == 1 ? key : key + "/" + label(i));
            }
            sent = atomic ? sendAtomically(cloakroom, parcels, resumeFile) : sendEach(cloakroom, parcels);
            resumeFile.remove();
        }
        return wait ? DeliveryOutcomeWaiter.awaitAll(cloakroom, sent, node) : Main.EXIT_OK;
    }

    /** Returns the first message of an upload, and any others that its inbox's steps have made. */
    private static Collection<Message> withRestOfBatch(Cloakroom cloakroom, Message first) {
        Map<UUID, Message> all = new LinkedHashMap<>(Map.of(first.id(), first));
        Query batch = Query.all().batch(first.id()).limit(1_000);
        try {
            MessagePage page = null;
            do {
                page = cloakroom.messages(page == null ? batch : batch.after(requireNonNull(page.next())));
                page.items().forEach(message -> all.putIfAbsent(message.id(), message));
            } while (page.next() != null);
        } catch (IOException | ProblemException e) {
            // The upload has succeeded, so this must not make the user send it again.
            Terminal.error(first.name() + " is accepted, but any further messages of its batch cannot be listed. "
                    + e.getMessage());
        }
        return all.values();
    }

    private List<UUID> sendEach(Cloakroom cloakroom, List<Parcel> parcels) throws IOException {
        List<UUID> sent = new ArrayList<>();
        for (int i = 0; i < parcels.size(); i++) {
            try {
                for (Message message : withRestOfBatch(cloakroom, send(cloakroom::send, parcels.get(i), label(i)))) {
                    sent.add(print(message));
                }
            } catch (IOException | CommandException e) {
                throw new CommandException(
                        Main.EXIT_FAILED,
                        Main.errorMessage(e)
                                + (files.size() == 1
                                        ? ""
                                        : " Of the " + files.size() + " files, only the first " + i
                                                + " were accepted."));
            }
        }
        return sent;
    }

    /**
     * Uploads all files in one transaction. An outage leaves the transaction open, so that the same command can resume
     * it. A transaction left by a command with the same key but other files would block the keys, so it is rolled back.
     */
    private List<UUID> sendAtomically(Cloakroom cloakroom, List<Parcel> parcels, SendResumeFile resumeFile)
            throws IOException {
        String xidPrefix = "send:"
                + UUID.nameUUIDFromBytes((inbox + "/" + requireNonNullElse(key, resumeFile.token())).getBytes(UTF_8))
                + ":";
        OpenTransaction transaction = cloakroom.begin(xidPrefix + resumeFile.token());
        for (Transaction other : key == null ? List.<Transaction>of() : cloakroom.unsettledTransactions()) {
            if (String.valueOf(other.xid()).startsWith(xidPrefix) && !other.id().equals(transaction.id())) {
                cloakroom.rollback(other.id());
            }
        }
        Set<UUID> sent = new LinkedHashSet<>();
        try {
            for (int i = 0; i < parcels.size(); i++) {
                sent.add(send(transaction::send, parcels.get(i), label(i)));
            }
        } catch (IOException | CommandException e) {
            try {
                cloakroom.withPatience(Duration.ZERO).rollback(transaction.id());
            } catch (IOException | ProblemException outage) {
                e.addSuppressed(outage);
            }
            throw new CommandException(Main.EXIT_FAILED, Main.errorMessage(e) + " None of the files is committed.");
        }
        // The transaction lacks an upload that repeats an earlier one, and adds the further messages that steps have
        // made.
        sent.addAll(transaction.commit().messages());
        for (UUID id : sent) {
            print(cloakroom.await(id, Duration.ZERO));
        }
        return List.copyOf(sent);
    }

    private <T> T send(UploadFunction<T> upload, Parcel parcel, String label) throws IOException {
        try (ProgressBar bar = Terminal.progress(label, parcel.size()).orElse(null)) {
            return upload.send(inbox, bar == null ? parcel : parcel.onProgress(bar::stepTo));
        } catch (ProblemException e) {
            throw new CommandException(Main.EXIT_FAILED, label + " was refused. " + e.getMessage());
        }
    }

    private UUID print(Message message) {
        if (!(wait && node.json())) {
            node.print(message, accepted -> Terminal.print(accepted.id().toString()));
        }
        if (!wait && (message.state() == State.SUSPENDED || message.state() == State.TERMINATED)) {
            Terminal.error(
                    message.name() + " is accepted, but " + message.state() + ". See: cloakroom show " + message.id());
        }
        return message.id();
    }

    private Parcel parcel(Path file) throws IOException {
        Parcel parcel = isStandardInput(file) ? Parcel.of(System.in) : Parcel.of(file);
        Optional.ofNullable(name).ifPresent(parcel::name);
        Optional.ofNullable(sender).ifPresent(parcel::sender);
        Optional.ofNullable(type).ifPresent(parcel::contentType);
        Optional.ofNullable(parent).ifPresent(parcel::parent);
        properties.forEach(parcel::property);
        return parcel.onSetback(this::reportRetry);
    }

    /** Opens the resume file. Only regular files can be recognized as unchanged, so other input gets no resume file. */
    private SendResumeFile openResumeFile() throws IOException {
        List<String> identity =
                new ArrayList<>(Stream.of(node.url(), inbox, name, sender, type, key, properties, atomic)
                        .map(String::valueOf)
                        .toList());
        Optional.ofNullable(parent).ifPresent(id -> identity.add("parent " + id));
        for (Path file : files) {
            if (isStandardInput(file) || !Files.isRegularFile(file)) {
                return SendResumeFile.none();
            }
            identity.add(
                    file.toAbsolutePath().normalize() + " " + Files.size(file) + " " + Files.getLastModifiedTime(file));
        }
        return SendResumeFile.of(identity);
    }

    private void reportRetry(Exception failure) {
        if (lastRetryReportAt == null || lastRetryReportAt.plusSeconds(30).isBefore(Instant.now())) {
            lastRetryReportAt = Instant.now();
            Terminal.error(failure.getMessage() + " Retrying the upload.");
        }
    }

    private void validateOptions() {
        if (name != null && files.size() > 1) {
            throw new CommandException(
                    Main.EXIT_USAGE, "--name applies to one file, but " + files.size() + " were given.");
        }
        if (files.stream().filter(SendCommand::isStandardInput).count() > 1) {
            throw new CommandException(Main.EXIT_USAGE, "Standard input can be sent only once.");
        }
        if (key != null
                && (key.isEmpty()
                        || files.stream().map(Path::getFileName).distinct().count() < files.size())) {
            throw new CommandException(
                    Main.EXIT_USAGE, "--key must not be empty, and requires files with different names.");
        }
        if (type != null && !type.matches("[!-~]+/[ -~]+")) {
            throw new CommandException(Main.EXIT_USAGE, "--type must be a content type such as text/csv.");
        }
    }

    private String label(int index) {
        return String.valueOf(files.get(index).getFileName());
    }

    private static boolean isStandardInput(Path file) {
        return file.toString().equals("-");
    }
}
