package org.example;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jms.annotation.JmsListener;
import org.springframework.jms.core.JmsTemplate;

/** An ordinary JMS application, which sends itself a message of 100 MB. Its code does not mention Cloakroom. */
@SpringBootApplication
public class OrdersApplication {
    private static final CompletableFuture<Integer> RECEIVED = new CompletableFuture<>();

    public static void main(String[] arguments) throws Exception {
        try (ConfigurableApplicationContext spring = SpringApplication.run(OrdersApplication.class, arguments)) {
            spring.getBean(JmsTemplate.class).convertAndSend("orders", new byte[100_000_000]);
            System.out.println("Received " + RECEIVED.get(2, TimeUnit.MINUTES) + " bytes");
        }
    }

    @JmsListener(destination = "orders")
    void receive(byte[] order) {
        RECEIVED.complete(order.length);
    }
}
