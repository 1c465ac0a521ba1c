package dev.cloakroom.jms;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The base of the dynamic proxies that wrap a provider's objects. A subclass handles the few methods that it changes, and
 * forwards the others. A proxy has the same JMS interfaces as its target, so the older queue and topic interfaces work too.
 */
abstract class JmsHandler<T> implements InvocationHandler {
    private static final Object[] NO_ARGUMENTS = {};

    private static final ClassValue<Class<?>[]> JMS_INTERFACES = new ClassValue<>() {
        @Override
        protected Class<?>[] computeValue(Class<?> type) {
            return withSupertypes(type)
                    .filter(one -> one.isInterface() && one.getPackageName().equals("jakarta.jms"))
                    .distinct()
                    .toArray(Class<?>[]::new);
        }
    };

    final T target;

    JmsHandler(T target) {
        this.target = target;
    }

    /** Handles a call of a JMS method. */
    abstract @Nullable Object handle(Object proxy, Method method, @Nullable Object[] arguments) throws Exception;

    @Override
    public final @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] arguments) throws Exception {
        Object[] given = arguments == null ? NO_ARGUMENTS : arguments;
        if (method.getDeclaringClass() != Object.class) {
            return handle(proxy, method, given);
        }
        return switch (method.getName()) {
            case "equals" -> given[0] != null && equals(of(given[0]));
            case "hashCode" -> hashCode();
            default -> target.toString();
        };
    }

    final Object newProxy() {
        return Proxy.newProxyInstance(JmsHandler.class.getClassLoader(), JMS_INTERFACES.get(target.getClass()), this);
    }

    final <I> I newProxy(Class<I> type) {
        return type.cast(Proxy.newProxyInstance(JmsHandler.class.getClassLoader(), new Class<?>[] {type}, this));
    }

    /** Returns the handler behind a proxy, or null for any other object. */
    static @Nullable InvocationHandler of(Object object) {
        return object instanceof Proxy ? Proxy.getInvocationHandler(object) : null;
    }

    final @Nullable Object forward(Method method, @Nullable Object[] arguments) throws Exception {
        return call(target, method, arguments);
    }

    /** Calls the method of {@code type} that has the same name and parameters as {@code method}. */
    static <R> @Nullable Object callSameMethod(Class<R> type, R receiver, Method method, @Nullable Object[] arguments)
            throws Exception {
        return call(receiver, type.getMethod(method.getName(), method.getParameterTypes()), arguments);
    }

    static @Nullable Object call(Object receiver, Method method, @Nullable Object[] arguments) throws Exception {
        try {
            return method.invoke(receiver, arguments);
        } catch (InvocationTargetException e) {
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw e.getCause() instanceof Exception original ? original : e;
        }
    }

    private static Stream<Class<?>> withSupertypes(Class<?> type) {
        return Stream.concat(
                Stream.of(type),
                Stream.<Class<?>>concat(Stream.ofNullable(type.getSuperclass()), Stream.of(type.getInterfaces()))
                        .flatMap(JmsHandler::withSupertypes));
    }
}
