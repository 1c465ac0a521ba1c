package dev.cloakroom.server.sftp;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import org.apache.sshd.server.Environment;
import org.apache.sshd.server.ExitCallback;
import org.apache.sshd.server.channel.ChannelSession;
import org.apache.sshd.server.command.Command;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a conversation on a thread of its own. The thread is never interrupted, because it may be committing a file. */
final class ChannelCommand implements Command {
    private static final Logger LOG = LoggerFactory.getLogger(ChannelCommand.class);

    private final Conversation conversation;
    private InputStream in = InputStream.nullInputStream();
    private OutputStream out = OutputStream.nullOutputStream();
    private OutputStream errors = OutputStream.nullOutputStream();
    private @Nullable ExitCallback exit;

    /** Talks to a client until its input ends, and returns an exit status. */
    interface Conversation {
        int run(Login login, InputStream in, OutputStream out, OutputStream errors) throws IOException;
    }

    ChannelCommand(Conversation conversation) {
        this.conversation = conversation;
    }

    @Override
    public void start(ChannelSession channel, Environment environment) throws IOException {
        Login login = Authenticator.loginOf(channel.getSession()).orElseThrow();
        Thread thread = new Thread(
                () -> requireNonNull(exit).onExit(run(login)),
                "sftp " + channel.getSession().getUsername());
        thread.setDaemon(true);
        thread.start();
    }

    private int run(Login login) {
        try {
            return conversation.run(login, in, out, errors);
        } catch (IOException | RuntimeException e) {
            LOG.debug("An SFTP channel has ended", e);
            return 1;
        }
    }

    /** The library has closed the streams, which ends the conversation. */
    @Override
    public void destroy(ChannelSession channel) {}

    @Override
    public void setInputStream(InputStream stream) {
        in = stream;
    }

    @Override
    public void setOutputStream(OutputStream stream) {
        out = stream;
    }

    @Override
    public void setErrorStream(OutputStream stream) {
        errors = stream;
    }

    @Override
    public void setExitCallback(ExitCallback callback) {
        exit = callback;
    }
}
