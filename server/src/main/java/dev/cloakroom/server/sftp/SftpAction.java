package dev.cloakroom.server.sftp;

import java.io.IOException;

/** The work that one request of a client asks for. */
interface SftpAction {
    void run() throws IOException, InterruptedException;
}
