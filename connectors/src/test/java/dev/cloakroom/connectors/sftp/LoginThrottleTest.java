package dev.cloakroom.connectors.sftp;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import org.junit.jupiter.api.Test;

class LoginThrottleTest {
    private Instant now = Instant.EPOCH;
    private final InstantSource time = () -> now;
    private final LoginThrottle throttle = new LoginThrottle(time.withZone(ZoneOffset.UTC), Duration.ZERO);

    @Test
    void onlyFiveFailedLoginsAreAllowedInAnHour() throws Exception {
        int logins = 0;
        for (int second = 0; second < 3600; second++) {
            now = Instant.ofEpochSecond(second);
            logins += logIn(false, false) ? 1 : 0;
        }
        assertThat(logins).isEqualTo(5);
    }

    @Test
    void onlyOneRetriedDeliveryMayLogInDuringAPause() throws Exception {
        logIn(false, false);

        assertThat(logIn(true, false)).isTrue();
        assertThat(logIn(true, false)).isFalse();
    }

    @Test
    void anAcceptedLoginEndsThePause() throws Exception {
        logIn(false, false);
        logIn(true, true);

        assertThat(logIn(false, true)).isTrue();
    }

    /** Returns whether the throttle allowed the login. */
    private boolean logIn(boolean isRetry, boolean isAccepted) throws Exception {
        try (LoginThrottle.Permit permit = throttle.acquire(isRetry)) {
            if (isAccepted) {
                permit.recordSuccess();
            } else {
                permit.recordFailure();
            }
            return true;
        } catch (LoginThrottle.PausedException e) {
            return false;
        }
    }
}
