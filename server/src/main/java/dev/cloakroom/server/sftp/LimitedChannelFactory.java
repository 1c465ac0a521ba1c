package dev.cloakroom.server.sftp;

import org.apache.sshd.client.future.DefaultOpenFuture;
import org.apache.sshd.client.future.OpenFuture;
import org.apache.sshd.common.SshConstants;
import org.apache.sshd.common.channel.Channel;
import org.apache.sshd.common.channel.exception.SshChannelOpenException;
import org.apache.sshd.common.session.Session;
import org.apache.sshd.common.util.buffer.Buffer;
import org.apache.sshd.server.channel.ChannelSession;
import org.apache.sshd.server.channel.ChannelSessionFactory;

/** Limits the open channels, each of which can buffer a window of data even before it runs a command. */
final class LimitedChannelFactory extends ChannelSessionFactory {
    private final SharedBudget channels;

    LimitedChannelFactory(int maxChannels) {
        channels = new SharedBudget(maxChannels);
    }

    @Override
    public Channel createChannel(Session session) {
        String token = session.getUsername();
        return new ChannelSession() {
            @Override
            protected OpenFuture doInit(Buffer request) {
                if (channels.tryAcquire(token, 1)) {
                    addCloseFutureListener(closed -> channels.release(token, 1));
                    return super.doInit(request);
                }
                OpenFuture refused = new DefaultOpenFuture(this, this);
                refused.setException(new SshChannelOpenException(
                        getChannelId(),
                        SshConstants.SSH_OPEN_RESOURCE_SHORTAGE,
                        "Too many sessions are open. Try again shortly."));
                return refused;
            }
        };
    }
}
