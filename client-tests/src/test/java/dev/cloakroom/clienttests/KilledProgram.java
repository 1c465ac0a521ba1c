package dev.cloakroom.clienttests;

import dev.cloakroom.client.Cloakroom;
import dev.cloakroom.jms.ClaimCheck;
import dev.cloakroom.jms.ClaimCheckConnectionFactory;
import jakarta.jms.BytesMessage;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageListener;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.XAConnection;
import jakarta.jms.XAConnectionFactory;
import jakarta.jms.XASession;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import javax.transaction.xa.XAResource;

/**
 * A producer or a consumer that halts its JVM at one step. The steps inside the wrapper are reached through a proxy around
 * the provider. It prints what it knows to be done, which is its ledger.
 */
final class KilledProgram {
    static final int STATUS = 99;
    static final int SIZE = 1_500_000;

    private final String step;

    private KilledProgram(String step) {
        this.step = step;
    }

    /** The arguments are the provider, its port, the node's URL, a secret, the queue, the role, the mode and the step. */
    public static void main(String[] arguments) throws Exception {
        Provider provider = Provider.valueOf(arguments[0]);
        int port = Integer.parseInt(arguments[1]);
        Cloakroom node = Cloakroom.at(URI.create(arguments[2])).withToken(arguments[3]);
        new KilledProgram(arguments[7]).run(provider, port, node, arguments[4], arguments[5], arguments[6]);
        System.exit(0);
    }

    static byte[] body() {
        byte[] body = new byte[SIZE];
        new Random(1).nextBytes(body);
        return body;
    }

    private void run(Provider provider, int port, Cloakroom node, String queue, String role, String mode)
            throws Exception {
        boolean isXa = mode.startsWith("xa");
        ClaimCheckConnectionFactory factory = (isXa
                        ? ClaimCheckConnectionFactory.builder(
                                (XAConnectionFactory) halting(provider.xaFactory(port)), node)
                        : ClaimCheckConnectionFactory.builder(
                                (ConnectionFactory) halting(provider.factory(port)), node))
                .deleteDelay(Duration.ZERO)
                .build();
        Connection connection = isXa ? factory.createXAConnection() : factory.createConnection();
        connection.start();
        Session session = isXa
                ? ((XAConnection) connection).createXASession()
                : connection.createSession(Map.of("transacted", 0, "auto", 1, "listener", 1, "client", 2)
                        .get(mode));
        TestXid xid = new TestXid(queue);
        XAResource resource = isXa ? ((XASession) session).getXAResource() : null;
        if (isXa) {
            resource.start(xid, XAResource.TMNOFLAGS);
        }
        if (role.equals("producer")) {
            produce(session, queue);
        } else {
            consume(session, queue, role, mode);
        }
        if (mode.equals("transacted")) {
            session.commit();
        } else if (isXa) {
            resource.end(xid, XAResource.TMSUCCESS);
            if (mode.equals("xa")) {
                resource.prepare(xid);
                pass("prepared");
                System.out.println("ledger: decided");
                pass("decided");
            }
            resource.commit(xid, mode.equals("xa-one-phase"));
        }
        System.out.println("ledger: done");
        pass("done");
    }

    private void produce(Session session, String queue) throws JMSException {
        BytesMessage message = session.createBytesMessage();
        ClaimCheck.attach(message, new ByteArrayInputStream(body()) {
            @Override
            public synchronized int read(byte[] buffer, int offset, int length) {
                if (available() == 0) {
                    pass("uploading");
                }
                return super.read(buffer, offset, length);
            }
        });
        session.createProducer(session.createQueue(queue)).send(message);
    }

    private void consume(Session session, String queue, String role, String mode) throws Exception {
        MessageConsumer consumer = session.createConsumer(session.createQueue(queue));
        if (mode.equals("listener")) {
            consumer.setMessageListener(this::read);
            Thread.sleep(JmsCases.WAIT);
            return;
        }
        Message message = consumer.receive();
        if (role.equals("forwarder")) {
            session.createProducer(session.createQueue(queue + "2")).send(message);
        } else {
            read(message);
        }
        message.acknowledge();
    }

    private void read(Message message) {
        try (InputStream body = ClaimCheck.open(message)) {
            body.skipNBytes(SIZE - 1);
            pass("reading");
            System.out.println("ledger: read");
            body.skipNBytes(1);
            pass("read");
        } catch (JMSException | IOException e) {
            throw new IllegalStateException(e);
        }
    }

    private void pass(String reached) {
        if (reached.equals(step)) {
            Runtime.getRuntime().halt(STATUS);
        }
    }

    /** Wraps a provider's object, and each JMS or XA object that it returns or passes to a listener. */
    private Object halting(Object target) {
        Class<?>[] types = Stream.of(
                        ConnectionFactory.class,
                        XAConnectionFactory.class,
                        Connection.class,
                        XAConnection.class,
                        Session.class,
                        XASession.class,
                        MessageProducer.class,
                        MessageConsumer.class,
                        BytesMessage.class,
                        XAResource.class)
                .filter(type -> type.isInstance(target))
                .toArray(Class<?>[]::new);
        return types.length == 0
                ? target
                : Proxy.newProxyInstance(getClass().getClassLoader(), types, new HaltingHandler(target));
    }

    private final class HaltingHandler implements InvocationHandler {
        private final Object target;

        HaltingHandler(Object target) {
            this.target = target;
        }

        @Override
        public Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
            for (int i = 0; arguments != null && i < arguments.length; i++) {
                if (arguments[i] instanceof Proxy
                        && Proxy.getInvocationHandler(arguments[i]) instanceof HaltingHandler inner) {
                    arguments[i] = inner.target;
                } else if (arguments[i] instanceof MessageListener listener) {
                    arguments[i] = (MessageListener) message -> listener.onMessage((Message) halting(message));
                }
            }
            pass("before " + method.getName());
            try {
                Object result = method.invoke(target, arguments);
                pass("after " + method.getName());
                return result == null
                                || result instanceof Destination
                                || !method.getReturnType().isInterface()
                        ? result
                        : halting(result);
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        }
    }
}
