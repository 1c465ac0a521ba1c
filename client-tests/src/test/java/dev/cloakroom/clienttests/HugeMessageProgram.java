package dev.cloakroom.clienttests;

import dev.cloakroom.client.Cloakroom;
import dev.cloakroom.jms.ClaimCheck;
import dev.cloakroom.jms.ClaimCheckConnectionFactory;
import jakarta.jms.BytesMessage;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.Queue;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.net.URI;
import java.nio.ByteBuffer;
import java.util.Enumeration;
import java.util.Iterator;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;

/** Sends or receives 5 GiB, and prints its length and checksum. */
final class HugeMessageProgram {
    static final long SIZE = 5L << 30;

    private HugeMessageProgram() {}

    /** The arguments are those of {@link KilledProgram}, with {@code attach}, {@code open} or {@code readBytes} as the role. */
    public static void main(String[] arguments) throws Exception {
        ConnectionFactory factory = ClaimCheckConnectionFactory.builder(
                        Provider.valueOf(arguments[0]).factory(Integer.parseInt(arguments[1])),
                        Cloakroom.at(URI.create(arguments[2])).withToken(arguments[3]))
                .build();
        CRC32C checksum = new CRC32C();
        long length = 0;
        try (JMSContext jms = factory.createContext(JMSContext.SESSION_TRANSACTED)) {
            Queue queue = jms.createQueue(arguments[4]);
            if (arguments[5].equals("attach")) {
                BytesMessage message = jms.createBytesMessage();
                ClaimCheck.attach(message, new CheckedInputStream(generate(), checksum));
                jms.createProducer().send(queue, message);
                length = SIZE;
            } else if (arguments[5].equals("open")) {
                length = new CheckedInputStream(
                                ClaimCheck.open(jms.createConsumer(queue).receive()), checksum)
                        .transferTo(OutputStream.nullOutputStream());
                jms.rollback();
            } else {
                BytesMessage message = (BytesMessage) jms.createConsumer(queue).receive();
                byte[] block = new byte[65_536];
                for (int count; (count = message.readBytes(block)) >= 0; length += count) {
                    checksum.update(block, 0, count);
                }
            }
            jms.commit();
        }
        System.out.println("ledger: " + length + " " + checksum.getValue());
        System.exit(0);
    }

    @SuppressWarnings("JdkObsolete") // SequenceInputStream requires an Enumeration.
    private static InputStream generate() {
        byte[] block = new byte[1 << 20];
        new Random(1).nextBytes(block);
        Iterator<InputStream> blocks = LongStream.range(0, SIZE / block.length)
                .<InputStream>mapToObj(number -> {
                    ByteBuffer.wrap(block).putLong(number);
                    return new ByteArrayInputStream(block);
                })
                .iterator();
        return new SequenceInputStream(new Enumeration<>() {
            @Override
            public boolean hasMoreElements() {
                return blocks.hasNext();
            }

            @Override
            public InputStream nextElement() {
                return blocks.next();
            }
        });
    }
}
