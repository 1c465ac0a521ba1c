package dev.cloakroom.contracts;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cloakroom.spi.model.Attempt;
import dev.cloakroom.spi.outlet.DeliveryException;
import dev.cloakroom.spi.outlet.Outlet;
import dev.cloakroom.spi.outlet.Payload;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Runs the contract on a correct outlet in memory, and shows that it detects each flaw of a broken one. */
class OutletContractTest extends OutletContract {
    enum Flaw {
        NONE,
        SKIPS_EMPTY_PAYLOADS,
        SKIPS_ODD_NAMES,
        SHOWS_PARTIAL_PAYLOADS,
        HIDES_READ_FAILURES,
        DUPLICATES,
        IGNORES_ROLLBACK,
        IGNORES_DISCARD,
        GIVES_UP_WHEN_DOWN,
        SHARES_ITS_BUFFER
    }

    private Flaw flaw = Flaw.NONE;
    private final Map<Object, byte[]> destination = new ConcurrentHashMap<>();
    private final ByteArrayOutputStream sharedBuffer = new ByteArrayOutputStream();
    private boolean isDown;

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "NONE")
    void detectsAFlaw(Flaw broken) {
        flaw = broken;
        Work test = switch (broken) {
            case NONE -> throw new IllegalArgumentException();
            case SKIPS_EMPTY_PAYLOADS -> () -> deliversEveryByte(0);
            case SKIPS_ODD_NAMES -> this::deliversMessagesWithOddNames;
            case SHOWS_PARTIAL_PAYLOADS -> () -> leavesNoVisibleDataIfThePayloadFails(100);
            case HIDES_READ_FAILURES -> () -> leavesNoVisibleDataIfThePayloadFails(100);
            case DUPLICATES -> this::aRepeatAfterACrashMakesNoSecondCopy;
            case IGNORES_ROLLBACK -> this::aRepeatAfterACrashMakesNoSecondCopy;
            case IGNORES_DISCARD -> this::aDiscardedWriteDoesNotStopTheCommit;
            case GIVES_UP_WHEN_DOWN -> this::failsRetryablyWhileTheDestinationIsDown;
            case SHARES_ITS_BUFFER -> this::deliversOnSeveralThreadsAtOnce;
        };
        assertThatThrownBy(test::run).isInstanceOf(AssertionError.class);
    }

    @Override
    protected Outlet newOutlet() {
        return this::send;
    }

    @Override
    protected List<byte[]> received() {
        return List.copyOf(destination.values());
    }

    @Override
    protected void stopDestination() {
        isDown = true;
    }

    @Override
    protected void startDestination() {
        isDown = false;
    }

    /** The outlet is never transactional, so this claim is a flaw. */
    @Override
    protected boolean isTransactional() {
        return flaw == Flaw.IGNORES_ROLLBACK || flaw == Flaw.IGNORES_DISCARD;
    }

    private Outlet.Result send(Attempt attempt, Payload payload) throws DeliveryException, IOException {
        if (isDown) {
            throw flaw == Flaw.GIVES_UP_WHEN_DOWN
                    ? DeliveryException.permanent("down", "It is down.")
                    : DeliveryException.retryable("down", "It is down.");
        }
        Object key = flaw == Flaw.DUPLICATES ? attempt.id() : attempt.id().deliveryId();
        ByteArrayOutputStream buffer = flaw == Flaw.SHARES_ITS_BUFFER ? sharedBuffer : new ByteArrayOutputStream();
        buffer.reset();
        try {
            payload.open().transferTo(buffer);
        } catch (IOException e) {
            if (flaw == Flaw.HIDES_READ_FAILURES) {
                return Outlet.Written.NON_TRANSACTIONAL;
            }
            if (flaw == Flaw.SHOWS_PARTIAL_PAYLOADS) {
                destination.put(key, buffer.toByteArray());
            }
            throw e;
        }
        boolean skips = (flaw == Flaw.SKIPS_EMPTY_PAYLOADS && buffer.size() == 0)
                || (flaw == Flaw.SKIPS_ODD_NAMES && attempt.message().name().contains("%"));
        if (!skips) {
            destination.put(key, buffer.toByteArray());
        }
        return Outlet.Written.NON_TRANSACTIONAL;
    }
}
