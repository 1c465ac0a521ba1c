package dev.cloakroom.client;

import dev.cloakroom.protocol.CheckReport;
import dev.cloakroom.protocol.Configuration;
import dev.cloakroom.protocol.ConfiguredNames;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.MessagePage;
import dev.cloakroom.protocol.PercentEncoding;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.protocol.Revision;
import dev.cloakroom.protocol.State;
import dev.cloakroom.protocol.Status;
import dev.cloakroom.protocol.Tally;
import dev.cloakroom.protocol.TerminationPreview;
import dev.cloakroom.protocol.Transaction;
import dev.cloakroom.protocol.Valve;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * A node, as its HTTP API shows it. One of these serves any number of threads.
 *
 * <pre>{@code
 * Cloakroom cloakroom = Cloakroom.at(URI.create("http://127.0.0.1:8750"));
 * Message message = cloakroom.send("default", Parcel.of(Path.of("big.iso")).sender("acme"));
 * }</pre>
 *
 * <p>Every call throws a {@link ProblemException} if the node refuses it, and an {@link IOException} if the node
 * cannot be reached or the thread is interrupted.
 */
public final class Cloakroom {
    static final Duration IDLE_TIMEOUT = Duration.ofHours(24);

    private static final Duration LONGEST_POLL = Duration.ofSeconds(30);

    private final Transport transport;

    private Cloakroom(Transport transport) {
        this.transport = transport;
    }

    /** The node at a URL such as {@code http://127.0.0.1:8750}. Nothing is sent yet. */
    public static Cloakroom at(URI url) {
        return new Cloakroom(new Transport(url));
    }

    /**
     * The same node, with another limit to how long uploads, transactions and {@link #await} ride out an outage: five
     * minutes without progress, unless set. A node that has never taken a connection is not waited for.
     */
    public Cloakroom withPatience(Duration patience) {
        return new Cloakroom(transport.withPatience(patience));
    }

    /** The same node, with a token's secret for every request. */
    public Cloakroom withToken(String secret) {
        return new Cloakroom(transport.with(transport.credentials().withSecret(secret)));
    }

    /** The same node, whose certificate must come from one of the authorities in a PEM file. */
    public Cloakroom trusting(Path certificates) throws IOException {
        return new Cloakroom(transport.with(transport.credentials().trusting(certificates)));
    }

    /** Streams a payload into an inbox, and returns when it is safe there. It resumes by itself, and makes one message. */
    public Message send(String inbox, Parcel parcel) throws IOException {
        Uploader.Accepted accepted = new Uploader(transport, inbox, parcel, null).upload();
        return accepted.message() == null ? await(accepted.id(), Duration.ZERO) : accepted.message();
    }

    /** Opens a transaction for several uploads. The node rolls it back if it gets no byte for a day. */
    public OpenTransaction begin() throws IOException {
        return begin(UUID.randomUUID().toString());
    }

    /** As {@link #begin()}, but goes on with the unsettled transaction that has this name, if there is one. */
    public OpenTransaction begin(String xid) throws IOException {
        return new OpenTransaction(
                transport, new Transactions(transport).open(xid, IDLE_TIMEOUT).id());
    }

    /** A way to upload in your own JTA transaction. Nothing is sent yet. */
    public XaSession xaSession() {
        return new XaSession(transport);
    }

    /** The transactions of all clients that are prepared or open. */
    public List<Transaction> unsettledTransactions() throws IOException {
        List<Transaction> open = new Transactions(transport).all(Transaction.Phase.OPEN);
        Map<UUID, Transaction> all = new TreeMap<>(Comparator.reverseOrder());
        Stream.concat(open.stream(), new Transactions(transport).all(Transaction.Phase.PREPARED).stream())
                .forEach(transaction -> all.put(transaction.id(), transaction));
        return List.copyOf(all.values());
    }

    /** Commits any client's transaction. For a prepared one, do so only if its transaction manager is lost for good. */
    public Transaction commit(UUID transaction) throws IOException {
        return new Transactions(transport).take(transaction, "commit");
    }

    /** Rolls any client's transaction back, with the same care as {@link #commit}. */
    public Transaction rollback(UUID transaction) throws IOException {
        return new Transactions(transport).take(transaction, "rollback");
    }

    /** Commits a transaction only if its {@link Transaction#confirmation} is still this one. */
    public Transaction commit(UUID transaction, String confirmation) throws IOException {
        return new Transactions(transport).takeConfirmed(transaction, "commit", confirmation);
    }

    /** Rolls a transaction back only if its {@link Transaction#confirmation} is still this one. */
    public Transaction rollback(UUID transaction, String confirmation) throws IOException {
        return new Transactions(transport).takeConfirmed(transaction, "rollback", confirmation);
    }

    public Transaction transaction(UUID id) throws IOException {
        return new Transactions(transport).find(id);
    }

    public Message message(UUID id) throws IOException {
        return transport.get("/v1/messages/" + id, Message.class);
    }

    /** The message as soon as it is no longer pending, or as it stands when the time is up. */
    public Message await(UUID id, Duration timeout) throws IOException {
        Instant start = Instant.now();
        while (true) {
            Duration left = timeout.minus(Duration.between(start, Instant.now()));
            boolean last = left.compareTo(LONGEST_POLL) <= 0;
            long millis = last ? Math.max(0, left.toMillis()) : LONGEST_POLL.toMillis();
            Message message = transport.persist(
                    () -> transport.get("/v1/messages/" + id + "?wait=" + millis + "ms", Message.class));
            if (last || message.state() != State.PENDING) {
                return message;
            }
        }
    }

    /** One page of the messages that match, newest first. */
    public MessagePage messages(Query query) throws IOException {
        return transport.get("/v1/messages" + query, MessagePage.class);
    }

    /**
     * Opens a staged payload. The stream resumes a download that breaks off, and fails before its last bytes if they
     * are not those that were sent.
     */
    public InputStream payload(Message message) throws IOException {
        Download body =
                new Download(transport.link("/v1/messages/" + message.id() + "/payload"), Transport.TIMEOUT).connect();
        return new CheckedPayload(body, message.size(), message.sha256(), message.crc32c());
    }

    /**
     * Tries a message's suspended deliveries again, and brings the next attempt of its pending ones forward. One that
     * has no delivery is routed afresh.
     */
    public Message retry(UUID id, Selection selection) throws IOException {
        return transport.post("/v1/messages/" + id + "/retry" + selection, Message.class);
    }

    /** Gives up a message's unsettled deliveries. With {@link Selection#all}, its payload is deleted even if kept. */
    public Message terminate(UUID id, Selection selection) throws IOException {
        return transport.post("/v1/messages/" + id + "/terminate" + selection, Message.class);
    }

    /** What {@link #terminate} would do, with the code for {@link Selection#confirm}. */
    public TerminationPreview previewTerminate(UUID id, Selection selection) throws IOException {
        return transport.get("/v1/messages/" + id + "/terminate/preview" + selection, TerminationPreview.class);
    }

    /** What {@link #terminateAll} would do, with the code for {@link Selection#confirm}. */
    public TerminationPreview previewTerminateAll(Selection selection) throws IOException {
        return transport.read(
                transport.send("/v1/suspended/terminate/preview" + selection, Map.of(), null, Transport.NO_LIMIT),
                TerminationPreview.class);
    }

    /** Tries every suspended delivery that matches again. */
    public Tally retryAll(Selection selection) throws IOException {
        return transport.post("/v1/suspended/retry" + selection, Tally.class);
    }

    /** Gives up every suspended delivery that matches. Payloads that nothing else claims are deleted. */
    public Tally terminateAll(Selection selection) throws IOException {
        return transport.post("/v1/suspended/terminate" + selection, Tally.class);
    }

    /** Delivers a payload that is still staged again, to each outlet whose delivery is settled. */
    public Message resend(UUID id) throws IOException {
        return transport.post("/v1/messages/" + id + "/resend", Message.class);
    }

    /** Delivers a payload that is still staged to one outlet, whatever its filter. */
    public Message resend(UUID id, String outlet) throws IOException {
        return transport.post("/v1/messages/" + id + "/resend" + Selection.all().outlet(outlet), Message.class);
    }

    /** Has an outlet start no new attempt. Those that are under way go on. */
    public Valve pause(String outlet) throws IOException {
        return transport.post("/v1/outlets/" + PercentEncoding.encode(outlet) + "/pause", Valve.class);
    }

    public Valve resume(String outlet) throws IOException {
        return transport.post("/v1/outlets/" + PercentEncoding.encode(outlet) + "/resume", Valve.class);
    }

    /** What has happened, and applications' own events. Nothing is sent yet. */
    public Journal journal() {
        return new Journal(transport);
    }

    public ConfiguredNames names() throws IOException {
        return transport.get("/v1/names", ConfiguredNames.class);
    }

    public Status status() throws IOException {
        return transport.get("/v1/status", Status.class);
    }

    /**
     * Audits the catalog, the stores, the queues and the transaction log against each other.
     *
     * @param deep whether to read every payload, which takes as long as they are large
     */
    public CheckReport check(boolean deep) throws IOException {
        return transport.read(
                transport.send("/v1/check?deep=" + deep, Map.of(), null, Transport.NO_LIMIT), CheckReport.class);
    }

    /** Rebuilds from the catalog what the queues have lost, and then checks. */
    public CheckReport repair(boolean deep) throws IOException {
        return transport.post("/v1/check/repair?deep=" + deep, CheckReport.class);
    }

    /** The central configuration, as it was last applied. */
    public Configuration configuration() throws IOException {
        return transport.get("/v1/config", Configuration.class);
    }

    /**
     * Stores a new version of the central configuration, which all nodes then take up. A wrong one changes nothing.
     *
     * @param yaml the bytes of a file of inboxes, outlets, rules and tokens
     * @param dryRun whether only to check it, and learn what it would change
     */
    public Revision apply(byte[] yaml, boolean dryRun) throws IOException {
        return transport.read(
                transport.post(
                        "/v1/config?dryRun=" + dryRun,
                        Map.of("Content-Type", "application/yaml"),
                        Exchange.Body.of(yaml)),
                Revision.class);
    }

    Link link(URI url) {
        return transport.link(url);
    }
}
