package dev.cloakroom.client;

import dev.cloakroom.protocol.Alert;
import dev.cloakroom.protocol.AlertList;
import dev.cloakroom.protocol.AlertTestResult;
import dev.cloakroom.protocol.ExpectedFile;
import dev.cloakroom.protocol.ExpectedFileList;
import dev.cloakroom.protocol.PercentEncoding;
import java.io.IOException;
import java.util.List;

/** Reads a node's alerts and expected files. Get one from {@link Cloakroom#alerts}. */
public final class AlertClient {
    private final Transport transport;

    AlertClient(Transport transport) {
        this.transport = transport;
    }

    /** Returns the alerts that are firing, oldest first. */
    public List<Alert> firing() throws IOException {
        return transport.get("/v1/alerts", AlertList.class).items();
    }

    /** Returns the state of each file that an inbox expects. */
    public List<ExpectedFile> expectedFiles() throws IOException {
        return transport.get("/v1/expectations", ExpectedFileList.class).items();
    }

    /** Makes the node send a sample alert to one of its receivers. */
    public AlertTestResult test(String receiver) throws IOException {
        return transport.post("/v1/alerts/" + PercentEncoding.encode(receiver) + "/test", AlertTestResult.class);
    }
}
