package dev.cloakroom.spring;

import dev.cloakroom.client.Cloakroom;
import dev.cloakroom.protocol.ProblemException;
import java.io.IOException;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Adds a {@link Cloakroom} bean and a health indicator, and wraps the application's JMS connection factories. */
@AutoConfiguration
@ConditionalOnProperty("cloakroom.url")
@EnableConfigurationProperties(CloakroomProperties.class)
public final class CloakroomAutoConfiguration {
    @Bean
    @ConditionalOnMissingBean
    Cloakroom cloakroom(CloakroomProperties properties) throws IOException {
        Cloakroom client = Cloakroom.at(properties.url());
        if (properties.token() != null && !properties.token().isBlank()) {
            client = client.withToken(properties.token().strip());
        }
        return properties.ca() == null ? client : client.trusting(properties.ca());
    }

    @Bean
    @ConditionalOnClass(name = "org.springframework.jms.connection.SingleConnectionFactory")
    @ConditionalOnBooleanProperty(name = "cloakroom.jms.enabled", matchIfMissing = true)
    static BeanPostProcessor cloakroomConnectionFactoryWrapper(
            ObjectProvider<Cloakroom> client, ObjectProvider<CloakroomProperties> properties) {
        return new ConnectionFactoryPostProcessor(client, properties);
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(HealthIndicator.class)
    static final class HealthConfiguration {
        @Bean
        @ConditionalOnEnabledHealthIndicator("cloakroom")
        @ConditionalOnMissingBean(name = "cloakroomHealthIndicator")
        HealthIndicator cloakroomHealthIndicator(Cloakroom client) {
            return () -> {
                try {
                    client.requireReady();
                    return Health.up().build();
                } catch (IOException | ProblemException e) {
                    return Health.down()
                            .withDetail("error", String.valueOf(e.getMessage()))
                            .build();
                }
            };
        }
    }
}
