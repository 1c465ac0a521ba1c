package dev.cloakroom.server.sftp;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.spi.io.Failures;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.function.Consumer;
import org.apache.sshd.common.util.buffer.Buffer;
import org.apache.sshd.common.util.buffer.BufferUtils;
import org.apache.sshd.common.util.buffer.ByteArrayBuffer;
import org.apache.sshd.sftp.common.SftpConstants;
import org.jspecify.annotations.Nullable;

/** Writes the packets that answer an SFTP client. */
final class SftpReplies {
    private final OutputStream out;
    private final OutputStream errors;
    private @Nullable ProblemException lastShown;

    SftpReplies(OutputStream out, OutputStream errors) {
        this.out = out;
        this.errors = errors;
    }

    /** Sends a packet whose type and request id are followed by the body. */
    void send(int type, int id, Consumer<Buffer> body) throws IOException {
        Buffer packet = new ByteArrayBuffer();
        packet.putInt(0);
        packet.putByte((byte) type);
        packet.putInt(id);
        body.accept(packet);
        BufferUtils.updateLengthPlaceholder(packet, 0);
        out.write(packet.array(), 0, packet.wpos());
        out.flush();
    }

    void status(int id, int code, String text) throws IOException {
        send(SftpConstants.SSH_FXP_STATUS, id, packet -> {
            packet.putInt(code);
            packet.putString(text);
            packet.putString("en");
        });
    }

    /** OpenSSH's clients do not show a status's text, so the reason also goes to their standard error. */
    void failure(int id, ProblemException problem) throws IOException {
        String text = problem.problem().code() + ": " + problem.getMessage();
        if (problem.is(ErrorCode.NOT_FOUND)) {
            status(id, SftpConstants.SSH_FX_NO_SUCH_FILE, text);
            return;
        }
        if (!problem.equals(lastShown)) {
            lastShown = problem;
            errors.write((Failures.oneLine(text) + ".\r\n").getBytes(UTF_8));
            errors.flush();
        }
        // lftp retries a plain failure, so a permanent one is reported as a denial.
        boolean isFinal =
                problem.isPermanent() && !problem.is(ErrorCode.UPLOAD_BUSY) && !problem.is(ErrorCode.KEY_IN_USE);
        status(id, isFinal ? SftpConstants.SSH_FX_PERMISSION_DENIED : SftpConstants.SSH_FX_FAILURE, text);
    }

    void attributes(int id, PartnerView.Entry entry) throws IOException {
        send(SftpConstants.SSH_FXP_ATTRS, id, packet -> FileAttributes.write(entry, packet));
    }

    void names(int id, List<PartnerView.Entry> entries, String user) throws IOException {
        send(SftpConstants.SSH_FXP_NAME, id, packet -> {
            packet.putInt(entries.size());
            for (PartnerView.Entry entry : entries) {
                packet.putString(entry.name());
                packet.putString(FileAttributes.listingLine(entry, user));
                FileAttributes.write(entry, packet);
            }
        });
    }
}
