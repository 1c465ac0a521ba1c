package dev.cloakroom.staging;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.sql.payload.QuotaDao;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.ToLongFunction;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class QuotaDaoTest {
    private final Jdbi database = Jdbi.create(XaFixture.SHARED.plain);
    private final QuotaDao quotas = XaFixture.SHARED.catalog.quotas();
    private final String store = UUID.randomUUID().toString();
    private final String token = UUID.randomUUID().toString();

    @AfterEach
    void deletePayloads() {
        database.useHandle(handle -> handle.execute("DELETE FROM cloakroom.payload WHERE store = ?", store));
    }

    /** A reservation that summed all payloads would notice the deletion. */
    @Test
    void aReservationWellWithinTheQuotaDoesNotSumAllPayloads() {
        quotas.reserve(draft(), used -> 30);
        deletePayloads();
        List<QuotaDao.QuotaUsage> seen = new ArrayList<>();

        quotas.reserve(draft(), used -> {
            seen.add(used);
            return 5;
        });

        assertThat(seen).containsExactly(new QuotaDao.QuotaUsage(30, 30));
    }

    @Test
    void aQuotaIsExactAsDraftsGrowShrinkAndAreDeleted() {
        UUID first = draft();
        UUID second = draft();
        quotas.reserve(first, within100(40));
        quotas.reserve(first, within100(70));
        assertThatThrownBy(() -> quotas.reserve(second, within100(31))).isInstanceOf(ProblemException.class);
        assertThat(quotas.reserve(second, within100(30))).isEqualTo(30);

        quotas.reserve(first, within100(60));
        assertThatThrownBy(() -> quotas.reserve(second, within100(41))).isInstanceOf(ProblemException.class);
        assertThat(quotas.reserve(second, within100(40))).isEqualTo(40);

        deletePayloads();
        assertThat(quotas.reserve(draft(), within100(100))).isEqualTo(100);
        assertThatThrownBy(() -> quotas.reserve(draft(), within100(1))).isInstanceOf(ProblemException.class);
    }

    private static ToLongFunction<QuotaDao.QuotaUsage> within100(long size) {
        return used -> {
            assertThat(used.tokenBytes()).isEqualTo(used.storeBytes());
            if (used.storeBytes() + size > 100) {
                throw new ProblemException(ErrorCode.STORE_FULL, "The quota is used up.");
            }
            return size;
        };
    }

    private UUID draft() {
        UUID id = UUID.randomUUID();
        database.useHandle(handle -> handle.execute("""
                INSERT INTO cloakroom.payload (id, store, token, state, owner, expires_at)
                VALUES (?, ?, ?, 'draft', ?, now() + INTERVAL '1 hour')""", id, store, token, XaFixture.NODE_INSTANCE_ID.id()));
        return id;
    }
}
