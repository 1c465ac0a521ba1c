package dev.cloakroom.clienttests;

import static dev.cloakroom.clienttests.WhenApplicationsUseTheClientsIT.awaitNothingStaged;
import static dev.cloakroom.protocol.Reference.Phase.SENT;
import static jakarta.jms.Session.AUTO_ACKNOWLEDGE;
import static jakarta.jms.Session.CLIENT_ACKNOWLEDGE;
import static jakarta.jms.Session.SESSION_TRANSACTED;
import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.ConnectionFactory;
import jakarta.jms.Message;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.camel.CamelContext;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.component.jms.JmsComponent;
import org.apache.camel.impl.DefaultCamelContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.messaginghub.pooled.jms.JmsPoolConnectionFactory;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.jms.annotation.EnableJms;
import org.springframework.jms.annotation.JmsListener;
import org.springframework.jms.config.DefaultJmsListenerContainerFactory;
import org.springframework.jms.connection.CachingConnectionFactory;
import org.springframework.jms.core.JmsTemplate;

/** Spring's JMS support, a pool and camel-jms on top of the wrapper. */
abstract class FrameworkCases extends JmsCases {
    FrameworkCases(Provider provider) {
        super(provider);
    }

    @ParameterizedTest
    @ValueSource(ints = {SESSION_TRANSACTED, AUTO_ACKNOWLEDGE, CLIENT_ACKNOWLEDGE})
    void aJmsTemplateWorksWithAndWithoutACacheOrAPool(int mode) throws Exception {
        CachingConnectionFactory cache = new CachingConnectionFactory(factory("admin"));
        JmsPoolConnectionFactory pool = new JmsPoolConnectionFactory();
        pool.setConnectionFactory(factory("admin"));
        closedLater(cache::destroy);
        closedLater(pool::stop);
        for (ConnectionFactory factory : List.of(factory("admin"), pool, cache)) {
            JmsTemplate template = new JmsTemplate(factory);
            template.setReceiveTimeout(WAIT);
            template.setSessionTransacted(mode == SESSION_TRANSACTED);
            template.setSessionAcknowledgeMode(mode);
            for (Object body : List.of(LARGE, LARGE_TEXT)) {
                template.convertAndSend(queueName, body);
                assertThat(states()).containsExactly(SENT);
                assertThat(template.receiveAndConvert(queueName)).isEqualTo(body);
                assertThat(states()).isEmpty();
            }
        }
    }

    /** Fails its first call, and then replies with the request. */
    @EnableJms
    static class FailingOnce {
        final AtomicInteger calls = new AtomicInteger();

        @JmsListener(destination = "#{queueName}")
        byte[] echo(byte[] request) {
            if (calls.incrementAndGet() == 1) {
                throw new IllegalStateException("The first delivery fails");
            }
            return request;
        }
    }

    @Test
    void aJmsListenerIsRetriedAndReplies() throws Exception {
        CachingConnectionFactory cache = new CachingConnectionFactory(factory("admin"));
        closedLater(cache::destroy);
        DefaultJmsListenerContainerFactory containers = new DefaultJmsListenerContainerFactory();
        containers.setConnectionFactory(cache);
        containers.setSessionTransacted(true);
        containers.setReceiveTimeout(100L);
        AnnotationConfigApplicationContext spring = closedLater(new AnnotationConfigApplicationContext());
        spring.getBeanFactory().registerSingleton("jmsListenerContainerFactory", containers);
        spring.getBeanFactory().registerSingleton("queueName", queueName);
        spring.register(FailingOnce.class);
        spring.refresh();
        JmsTemplate template = new JmsTemplate(cache);
        template.setReceiveTimeout(WAIT);

        Message reply = template.sendAndReceive(queueName, session -> message(session, LARGE));

        assertThat(read(reply)).isEqualTo(LARGE);
        assertThat(spring.getBean(FailingOnce.class).calls).hasValue(2);
    }

    @Test
    void camelJmsReadsForwardsAndReplies() throws Exception {
        CamelContext camel = closedLater(new DefaultCamelContext());
        JmsComponent jms = JmsComponent.jmsComponent(factory("admin"));
        jms.setReceiveTimeout(100);
        jms.setRequestTimeout(WAIT);
        camel.addComponent("jms", jms);
        RouteBuilder.addRoutes(camel, routes -> {
            routes.from("jms:" + queueName)
                    .process(exchange -> exchange.getMessage().getBody(byte[].class))
                    .to("jms:" + queueName + "2");
            routes.from("jms:" + queueName + "3").transform(routes.body().append("!"));
        });
        camel.start();

        camel.createProducerTemplate().sendBody("jms:" + queueName, LARGE);

        assertThat(take(queueName + "2")).isEqualTo(LARGE);
        assertThat(camel.createProducerTemplate().requestBody("jms:" + queueName + "3", LARGE_TEXT))
                .isEqualTo(LARGE_TEXT + "!");
        awaitNothingStaged();
    }
}
