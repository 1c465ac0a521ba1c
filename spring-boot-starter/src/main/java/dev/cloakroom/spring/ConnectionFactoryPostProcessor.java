package dev.cloakroom.spring;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.client.Cloakroom;
import dev.cloakroom.jms.ClaimCheckConnectionFactory;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.XAConnectionFactory;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Optional;
import java.util.Set;
import org.aopalliance.intercept.MethodInterceptor;
import org.messaginghub.pooled.jms.JmsPoolConnectionFactory;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.jms.XAConnectionFactoryWrapper;
import org.springframework.jms.connection.DelegatingConnectionFactory;
import org.springframework.jms.connection.SingleConnectionFactory;
import org.springframework.jms.connection.TransactionAwareConnectionFactoryProxy;
import org.springframework.util.ClassUtils;

/**
 * Puts the claim check into each connection factory bean, and keeps the bean's type. A cache or a pool gets it on the
 * inside, because Spring Boot's listener containers bypass the cache and use its target.
 */
final class ConnectionFactoryPostProcessor implements BeanPostProcessor {
    private static final boolean HAS_POOL = ClassUtils.isPresent(
            "org.messaginghub.pooled.jms.JmsPoolConnectionFactory",
            ConnectionFactoryPostProcessor.class.getClassLoader());

    private static final boolean HAS_BOOT_JMS = ClassUtils.isPresent(
            "org.springframework.boot.jms.XAConnectionFactoryWrapper",
            ConnectionFactoryPostProcessor.class.getClassLoader());

    private final Set<Object> madeByJta =
            Collections.synchronizedSet(Collections.newSetFromMap(new IdentityHashMap<>()));
    private final ObjectProvider<Cloakroom> client;
    private final ObjectProvider<CloakroomProperties> properties;

    /** Marks a proxy that already has the claim check. */
    public interface Wrapped {}

    ConnectionFactoryPostProcessor(ObjectProvider<Cloakroom> client, ObjectProvider<CloakroomProperties> properties) {
        this.client = client;
        this.properties = properties;
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        if (HAS_BOOT_JMS && bean instanceof XAConnectionFactoryWrapper jta) {
            return beforeJta(jta);
        }
        return bean instanceof ConnectionFactory || bean instanceof XAConnectionFactory ? wrap(bean) : bean;
    }

    /** Gives the transaction manager the wrapped XA factory, so that it enlists and recovers the wrapper's resource. */
    private Object beforeJta(Object jta) {
        ProxyFactory proxy = proxyFor(jta);
        proxy.addAdvice((MethodInterceptor) call -> {
            if (!call.getMethod().getName().equals("wrapConnectionFactory")) {
                return call.proceed();
            }
            call.getArguments()[0] = wrap(requireNonNull(call.getArguments()[0]));
            Object managed = requireNonNull(call.proceed());
            madeByJta.add(managed);
            return managed;
        });
        return proxy.getProxy();
    }

    private static ProxyFactory proxyFor(Object bean) {
        ProxyFactory proxy = new ProxyFactory(bean);
        proxy.setProxyTargetClass(!Modifier.isFinal(bean.getClass().getModifiers()));
        return proxy;
    }

    private Object wrap(Object factory) {
        if (factory instanceof ClaimCheckConnectionFactory
                || factory instanceof Wrapped
                || madeByJta.contains(factory)) {
            return factory;
        }
        if (factory instanceof SingleConnectionFactory cache && cache.getTargetConnectionFactory() != null) {
            cache.setTargetConnectionFactory((ConnectionFactory) wrap(cache.getTargetConnectionFactory()));
            return cache;
        }
        if (factory instanceof DelegatingConnectionFactory outer && outer.getTargetConnectionFactory() != null) {
            outer.setTargetConnectionFactory((ConnectionFactory) wrap(outer.getTargetConnectionFactory()));
            return outer;
        }
        if (factory instanceof TransactionAwareConnectionFactoryProxy outer
                && new DirectFieldAccessor(outer).getPropertyValue("targetConnectionFactory")
                        instanceof ConnectionFactory inner) {
            outer.setTargetConnectionFactory((ConnectionFactory) wrap(inner));
            return outer;
        }
        if (HAS_POOL && factory instanceof JmsPoolConnectionFactory pool) {
            pool.setConnectionFactory(wrap(pool.getConnectionFactory()));
            return pool;
        }
        return proxy(factory);
    }

    private Object proxy(Object factory) {
        ClaimCheckConnectionFactory wrapper = configure(
                factory instanceof ConnectionFactory plain
                        ? ClaimCheckConnectionFactory.builder(plain, client.getObject())
                        : ClaimCheckConnectionFactory.builder((XAConnectionFactory) factory, client.getObject()));
        ProxyFactory proxy = proxyFor(factory);
        proxy.addInterface(Wrapped.class);
        proxy.addAdvice((MethodInterceptor) call -> {
            Method called = call.getMethod();
            Method own = called.getName().startsWith("create")
                    ? ClassUtils.getMethodIfAvailable(
                            ClaimCheckConnectionFactory.class, called.getName(), called.getParameterTypes())
                    : null;
            return own == null
                    ? call.proceed()
                    : AopUtils.invokeJoinpointUsingReflection(wrapper, own, call.getArguments());
        });
        return proxy.getProxy();
    }

    private ClaimCheckConnectionFactory configure(ClaimCheckConnectionFactory.Builder builder) {
        CloakroomProperties.Jms jms = properties.getObject().jms();
        Optional.ofNullable(jms.inbox()).ifPresent(builder::inbox);
        Optional.ofNullable(jms.threshold()).ifPresent(size -> builder.threshold(size.toBytes()));
        Optional.ofNullable(jms.topicRetention()).ifPresent(builder::topicRetention);
        Optional.ofNullable(jms.expiryMargin()).ifPresent(builder::expiryMargin);
        Optional.ofNullable(jms.deleteDelay()).ifPresent(builder::deleteDelay);
        Optional.ofNullable(jms.patience()).ifPresent(builder::patience);
        return builder.copiedQueues(jms.copiedQueues().toArray(String[]::new))
                .keepExpired(jms.keepExpired())
                .build();
    }
}
