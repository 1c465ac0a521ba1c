package dev.cloakroom.client;

import dev.cloakroom.protocol.CheckReport;
import dev.cloakroom.protocol.Configuration;
import dev.cloakroom.protocol.ConfiguredNames;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.MessagePage;
import dev.cloakroom.protocol.OutletTestResult;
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
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * The client for a Cloakroom node's HTTP API. Instances are thread-safe, so an application can share one.
 *
 * <pre>{@code
 * Cloakroom cloakroom = Cloakroom.at(URI.create("http://127.0.0.1:8750"));
 * Message message = cloakroom.send("default", Parcel.of(Path.of("big.iso")).sender("acme"));
 * }</pre>
 *
 * <p>A method that contacts the node throws {@link ProblemException} if the node rejects the request. It throws
 * {@link IOException} if the node cannot be reached or the thread is interrupted.
 */
public final class Cloakroom {
    static final Duration IDLE_TIMEOUT = Duration.ofHours(24);

    private static final Duration MAX_POLL_TIME = Duration.ofSeconds(30);

    private final Transport transport;

    Cloakroom(Transport transport) {
        this.transport = transport;
    }

    /** Creates a client for the node at a URL such as {@code http://127.0.0.1:8750}. It does not connect yet. */
    public static Cloakroom at(URI url) {
        return new Cloakroom(new Transport(url, RetryClock.SYSTEM));
    }

    /**
     * Returns a copy of this client with a different retry timeout. While the node is unavailable, uploads,
     * transactions, {@link #await} and {@link Journal#tail} retry until they have made no progress for this long. The
     * default is five minutes.
     *
     * <p>If the client has never connected to the node, a failure to connect is not retried.
     */
    public Cloakroom withPatience(Duration timeout) {
        return new Cloakroom(transport.withRetryTimeout(timeout));
    }

    /** Returns the retry timeout that {@link #withPatience} sets. */
    public Duration patience() {
        return transport.retryTimeout();
    }

    /** Returns a copy of this client that authenticates every request with the secret of an access token. */
    public Cloakroom withToken(String secret) {
        return new Cloakroom(transport.with(transport.credentials().withSecret(secret)));
    }

    /** Returns a copy of this client that trusts only the certificate authorities in a PEM file. */
    public Cloakroom trusting(Path certificates) throws IOException {
        return new Cloakroom(transport.with(transport.credentials().trusting(certificates)));
    }

    /**
     * Uploads a payload to an inbox, and returns its message once the node has stored it durably. It does not wait for
     * delivery: use {@link #await} for that.
     *
     * <p>An interrupted upload is resumed automatically, and these retries never create a duplicate message. To make
     * your own retries safe too, set a {@link Parcel#key}.
     *
     * <p>If the inbox's steps make several messages, it returns the first. {@link Query#batch} finds them all.
     */
    public Message send(String inbox, Parcel parcel) throws IOException {
        Uploader.Accepted accepted = new Uploader(transport, inbox, parcel, null).upload();
        return accepted.message() == null ? await(accepted.id(), Duration.ZERO) : accepted.message();
    }

    /**
     * Begins a transaction that commits several uploads together. The node rolls it back if it receives no data for a
     * day.
     */
    public OpenTransaction begin() throws IOException {
        return begin(UUID.randomUUID().toString());
    }

    /**
     * Begins a transaction with a name of your choice. If an open or prepared transaction already has this name,
     * returns that transaction instead. Otherwise it works like {@link #begin()}.
     */
    public OpenTransaction begin(String xid) throws IOException {
        return begin(xid, IDLE_TIMEOUT);
    }

    /** Like {@link #begin(String)}, but the node rolls the transaction back if it stays open and idle for this long. */
    public OpenTransaction begin(String xid, Duration idleTimeout) throws IOException {
        return new OpenTransaction(
                transport,
                new TransactionClient(transport).open(xid, idleTimeout).id());
    }

    /** Prepares a transaction. Its commit can then no longer be refused, and it never times out. */
    public Transaction prepare(UUID transaction) throws IOException {
        return new TransactionClient(transport).perform(transaction, "prepare");
    }

    /** Returns the newest transaction with this name, whatever its state. */
    public Optional<Transaction> transactionNamed(String xid) throws IOException {
        return new TransactionClient(transport).findByXid(xid);
    }

    /** Creates an XA resource for uploading within your own JTA transaction. It does not connect yet. */
    public XaSession xaSession() {
        return new XaSession(transport);
    }

    /** Returns the open and prepared transactions of all clients. */
    public List<Transaction> unsettledTransactions() throws IOException {
        List<Transaction> open = new TransactionClient(transport).list(Transaction.Phase.OPEN);
        Map<UUID, Transaction> all = new TreeMap<>(Comparator.reverseOrder());
        Stream.concat(open.stream(), new TransactionClient(transport).list(Transaction.Phase.PREPARED).stream())
                .forEach(transaction -> all.put(transaction.id(), transaction));
        return List.copyOf(all.values());
    }

    /**
     * Commits a transaction of any client. Commit a prepared transaction this way only if its transaction manager is
     * permanently lost, because the manager may have decided on the other outcome.
     */
    public Transaction commit(UUID transaction) throws IOException {
        return new TransactionClient(transport).perform(transaction, "commit");
    }

    /** Rolls back a transaction of any client. The warning on {@link #commit(UUID)} applies here too. */
    public Transaction rollback(UUID transaction) throws IOException {
        return new TransactionClient(transport).perform(transaction, "rollback");
    }

    /** Commits a transaction only if it has not changed since you read its {@link Transaction#confirmation}. */
    public Transaction commit(UUID transaction, String confirmation) throws IOException {
        return new TransactionClient(transport).performConfirmed(transaction, "commit", confirmation);
    }

    /** Rolls back a transaction only if it has not changed since you read its {@link Transaction#confirmation}. */
    public Transaction rollback(UUID transaction, String confirmation) throws IOException {
        return new TransactionClient(transport).performConfirmed(transaction, "rollback", confirmation);
    }

    /** Returns the current state of a transaction. */
    public Transaction transaction(UUID id) throws IOException {
        return new TransactionClient(transport).find(id);
    }

    /** Returns the current state of a message and its deliveries. */
    public Message message(UUID id) throws IOException {
        return transport.get("/v1/messages/" + id, Message.class);
    }

    /**
     * Waits until a message is no longer pending, and returns it. If the timeout expires first, it returns the pending
     * message and throws no exception, so check {@link Message#state}.
     */
    public Message await(UUID id, Duration timeout) throws IOException {
        Instant start = Instant.now();
        while (true) {
            Duration remaining = timeout.minus(Duration.between(start, Instant.now()));
            boolean isLastPoll = remaining.compareTo(MAX_POLL_TIME) <= 0;
            long millis = isLastPoll ? Math.max(0, remaining.toMillis()) : MAX_POLL_TIME.toMillis();
            Message message = transport.retry(
                    () -> transport.get("/v1/messages/" + id + "?wait=" + millis + "ms", Message.class));
            if (isLastPoll || message.state() != State.PENDING) {
                return message;
            }
        }
    }

    /** Returns one page of the messages that match the query, newest first. */
    public MessagePage messages(Query query) throws IOException {
        return transport.get("/v1/messages" + query, MessagePage.class);
    }

    /**
     * Downloads a payload that the node still stores. The caller must close the stream.
     *
     * <p>The stream resumes an interrupted download. If the checksum is wrong, it throws an {@link IOException} before
     * it returns the last bytes.
     */
    public InputStream payload(Message message) throws IOException {
        ResumableDownload body = new ResumableDownload(
                        transport.endpoint("/v1/messages/" + message.id() + "/payload"),
                        new Backoff(Transport.TIMEOUT, transport.clock()))
                .connect();
        return new VerifyingPayloadStream(body, message.size(), message.sha256(), message.crc32c());
    }

    /**
     * Retries a message's suspended deliveries, and starts the next attempt of its pending deliveries early. A message
     * that has no delivery is routed again.
     */
    public Message retry(UUID id, Selection selection) throws IOException {
        return transport.post("/v1/messages/" + id + "/retry" + selection, Message.class);
    }

    /**
     * Terminates a message's pending and suspended deliveries. This cannot be undone. With {@link Selection#all}, it
     * also deletes the payload, even if the inbox's {@code keep} setting would retain it.
     */
    public Message terminate(UUID id, Selection selection) throws IOException {
        return transport.post("/v1/messages/" + id + "/terminate" + selection, Message.class);
    }

    /** Previews the effect of {@link #terminate}. The result includes the code for {@link Selection#confirm}. */
    public TerminationPreview previewTerminate(UUID id, Selection selection) throws IOException {
        return transport.get("/v1/messages/" + id + "/terminate/preview" + selection, TerminationPreview.class);
    }

    /** Previews the effect of {@link #terminateAll}. The result includes the code for {@link Selection#confirm}. */
    public TerminationPreview previewTerminateAll(Selection selection) throws IOException {
        return transport.read(
                transport.send("/v1/suspended/terminate/preview" + selection, Map.of(), null, Transport.NO_LIMIT),
                TerminationPreview.class);
    }

    /** Retries every suspended delivery that matches the selection. */
    public Tally retryAll(Selection selection) throws IOException {
        return transport.post("/v1/suspended/retry" + selection, Tally.class);
    }

    /**
     * Terminates every suspended delivery that matches the selection. This cannot be undone. Payloads that have no
     * other claim are deleted.
     */
    public Tally terminateAll(Selection selection) throws IOException {
        return transport.post("/v1/suspended/terminate" + selection, Tally.class);
    }

    /** Delivers a message again to each outlet whose delivery is settled. The node must still store the payload. */
    public Message resend(UUID id) throws IOException {
        return transport.post("/v1/messages/" + id + "/resend", Message.class);
    }

    /** Delivers a message to one outlet, ignoring that outlet's filter. The node must still store the payload. */
    public Message resend(UUID id, String outlet) throws IOException {
        return transport.post("/v1/messages/" + id + "/resend" + Selection.all().outlet(outlet), Message.class);
    }

    /**
     * Ends one of a message's unsettled deliveries, and creates one for another outlet in the same transaction. If there are several, the
     * selection must name one, unless only one is suspended.
     */
    public Message redirect(UUID id, Selection selection, String to) throws IOException {
        return transport.post("/v1/messages/" + id + "/redirect" + selection.to(to), Message.class);
    }

    /** Redirects every suspended delivery that matches the selection. */
    public Tally redirectAll(Selection selection, String to) throws IOException {
        return transport.post("/v1/suspended/redirect" + selection.to(to), Tally.class);
    }

    /** Returns a client for alerts and expected files. It does not connect yet. */
    public AlertClient alerts() {
        return new AlertClient(transport);
    }

    /** Returns a client for backups, the audit log and erasures. It does not connect yet. */
    public AdminClient admin() {
        return new AdminClient(transport);
    }

    /** Pauses an outlet, so that it starts no new attempts. Attempts that are already running continue. */
    public Valve pause(String outlet) throws IOException {
        return transport.post("/v1/outlets/" + PercentEncoding.encode(outlet) + "/pause", Valve.class);
    }

    /** Checks an outlet's connection, login and write access from the node, without delivering anything. */
    public OutletTestResult testOutlet(String outlet) throws IOException {
        return transport.post("/v1/outlets/" + PercentEncoding.encode(outlet) + "/test", OutletTestResult.class);
    }

    /** Resumes a paused outlet. */
    public Valve resume(String outlet) throws IOException {
        return transport.post("/v1/outlets/" + PercentEncoding.encode(outlet) + "/resume", Valve.class);
    }

    /**
     * Takes the next delivery of a queue outlet over HTTP, or returns empty if none arrives within {@code wait}. The caller
     * must answer and close it.
     */
    public Optional<PolledDelivery> next(String outlet, Duration wait) throws IOException {
        return PolledDelivery.next(transport, outlet, wait);
    }

    /** Returns a client for the references that JMS messages have to payloads. It does not connect yet. */
    public ReferenceClient references() {
        return new ReferenceClient(transport);
    }

    /** Returns normally if the node can accept uploads, and otherwise throws an exception that names the cause. */
    public void requireReady() throws IOException {
        transport.send("/readyz", Map.of(), null, Duration.ofSeconds(10));
    }

    /** Returns a client for reading the journal and for writing your own events to it. It does not connect yet. */
    public Journal journal() {
        return new Journal(transport);
    }

    /** Returns the names of the configured inboxes and outlets, and of the outlets that are paused. */
    public ConfiguredNames names() throws IOException {
        return transport.get("/v1/names", ConfiguredNames.class);
    }

    /** Returns the status of the stores, outlets and nodes, with the suspended deliveries and any warnings. */
    public Status status() throws IOException {
        return transport.get("/v1/status", Status.class);
    }

    /**
     * Checks that the catalog, the stores, the queues and the transaction log are consistent with each other.
     *
     * @param deep whether to also read every payload and verify its checksum. The time this takes grows with the size
     *     of the payloads
     */
    public CheckReport check(boolean deep) throws IOException {
        return transport.read(
                transport.send("/v1/check?deep=" + deep, Map.of(), null, Transport.NO_LIMIT), CheckReport.class);
    }

    /** Restores from the catalog any messages that the broker's queues have lost, and then runs {@link #check}. */
    public CheckReport repair(boolean deep) throws IOException {
        return transport.post("/v1/check/repair?deep=" + deep, CheckReport.class);
    }

    /** Returns the most recently applied version of the central configuration. */
    public Configuration configuration() throws IOException {
        return transport.get("/v1/config", Configuration.class);
    }

    /**
     * Stores a new version of the central configuration, which all nodes then apply. An invalid configuration is
     * rejected and changes nothing.
     *
     * @param yaml the content of a YAML file that defines inboxes, outlets, rules, tokens and alerts
     * @param dryRun if true, only validates the configuration and reports what it would change
     */
    public Revision apply(byte[] yaml, boolean dryRun) throws IOException {
        return transport.read(
                transport.post(
                        "/v1/config?dryRun=" + dryRun,
                        Map.of("Content-Type", "application/yaml"),
                        HttpCall.CallBody.of(yaml)),
                Revision.class);
    }

    HttpEndpoint endpoint(URI url) {
        return transport.endpoint(url);
    }
}
