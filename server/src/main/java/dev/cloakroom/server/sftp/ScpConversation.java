package dev.cloakroom.server.sftp;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.spi.io.Failures;
import dev.cloakroom.spi.io.TransferBuffer;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Receives files in the protocol that {@code scp} used before OpenSSH 9, and still uses with {@code -O}. */
final class ScpConversation {
    private static final Pattern COMMAND =
            Pattern.compile("scp(?: -[vrpd]+)* -[vrpd]*t(?: -[vrpd]+)*(?: --)? (['\"]?)(.*)\\1");
    private static final Pattern FILE = Pattern.compile("C[0-7]{4} (\\d{1,18}) ([^/]+)");
    private static final int MAX_LINE_BYTES = 1_024;

    private final PartnerView view;
    private final Login login;
    private final InputStream in;
    private final OutputStream out;

    ScpConversation(PartnerView view, Login login, InputStream in, OutputStream out) {
        this.view = view;
        this.login = login;
        this.in = in;
        this.out = out;
    }

    /** Returns where a command uploads to, or empty for any other command. */
    static Optional<RemotePath> targetOf(String command) {
        Matcher parts = COMMAND.matcher(command);
        return parts.matches() ? Optional.of(RemotePath.parse(parts.group(2))) : Optional.empty();
    }

    /** Returns the exit status. It stops at the first file that fails. */
    int run(RemotePath target) throws IOException {
        try {
            accept();
            for (String line = readLine(); !line.isEmpty(); line = readLine()) {
                Matcher file = FILE.matcher(line);
                if (file.matches()) {
                    receive(
                            target.segments().size() < 2 ? target.resolve(file.group(2)) : target,
                            Long.parseLong(file.group(1)));
                } else if (!line.startsWith("T")) {
                    throw new ProblemException(
                            ErrorCode.FORBIDDEN, "Only files can be uploaded, and an inbox has no subfolders.");
                }
                accept();
            }
            return 0;
        } catch (IOException | InterruptedException | RuntimeException e) {
            ProblemException problem = SftpErrors.toProblem(e);
            out.write(("\2scp: " + problem.problem().code() + ": "
                            + Failures.oneLine(problem.problem().detail()) + ".\n")
                    .getBytes(UTF_8));
            out.flush();
            return 1;
        }
    }

    private void receive(RemotePath path, long size) throws IOException, InterruptedException {
        try (FileHandle file = FileHandle.open(view, path, new FileHandle.Mode(true, false, false));
                TransferBuffer buffer = new TransferBuffer(size)) {
            file.expectSize(size);
            accept();
            byte[] block = buffer.bytes();
            for (long done = 0; done < size; ) {
                int count = in.read(block, 0, (int) Math.min(block.length, size - done));
                if (count < 0) {
                    throw new EOFException("The connection was closed");
                }
                long offset = done;
                perform(() -> file.write(offset, block, 0, count));
                done += count;
            }
            // A client that could not read its file pads it to the announced size, and reports that here.
            if (in.read() != 0) {
                throw new ProblemException(ErrorCode.BAD_REQUEST, "The client has not sent the whole file.");
            }
            perform(file::finish);
        }
    }

    private void perform(Runnable work) {
        login.beginRequest();
        try {
            work.run();
        } finally {
            login.endRequest();
        }
    }

    private void accept() throws IOException {
        out.write(0);
        out.flush();
    }

    /** Returns an empty string at the end. */
    private String readLine() throws IOException {
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        for (int next = in.read(); next >= 0 && next != '\n'; next = in.read()) {
            if (line.size() == MAX_LINE_BYTES) {
                throw new ProblemException(ErrorCode.INVALID_NAME, "The name is too long.");
            }
            line.write(next);
        }
        return line.toString(UTF_8);
    }
}
