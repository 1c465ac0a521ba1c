package org.example;

import dev.cloakroom.camel.CloakroomComponent;
import dev.cloakroom.client.Cloakroom;
import java.net.URI;
import java.util.concurrent.CountDownLatch;
import org.apache.camel.CamelContext;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.impl.DefaultCamelContext;

/** Sends the files of one folder to Cloakroom, and saves what a queue outlet delivers. It exits after the first file. */
public final class FolderToFolder {
    public static void main(String[] arguments) throws Exception {
        CountDownLatch saved = new CountDownLatch(1);
        try (CamelContext camel = new DefaultCamelContext()) {
            camel.addComponent("cloakroom", new CloakroomComponent(Cloakroom.at(URI.create(arguments[0]))));
            RouteBuilder.addRoutes(camel, routes -> {
                routes.from("file:" + arguments[1]).to("cloakroom:inbox:orders");
                routes.from("cloakroom:outlet:workers")
                        .to("file:" + arguments[2] + "?tempPrefix=.")
                        .process(exchange -> saved.countDown());
            });
            camel.start();
            saved.await();
        }
    }
}
