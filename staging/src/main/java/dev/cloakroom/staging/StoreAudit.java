package dev.cloakroom.staging;

import dev.cloakroom.protocol.CheckReport;
import dev.cloakroom.protocol.CheckReport.Finding;
import dev.cloakroom.spi.store.PayloadException;
import dev.cloakroom.spi.store.PayloadStore;
import dev.cloakroom.sql.Catalog;
import dev.cloakroom.sql.report.AuditDao.ExpectedPayload;
import dev.cloakroom.staging.encryption.EncryptedStore;
import dev.cloakroom.staging.encryption.PayloadKey;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compares the stores with the catalog. Traffic continues meanwhile, so each suspected fault is checked twice. */
public final class StoreAudit {
    private static final int PAGE_SIZE = 500;

    private final Staging staging;
    private final Catalog catalog;

    public StoreAudit(Staging staging, Catalog catalog) {
        this.staging = staging;
        this.catalog = catalog;
    }

    /**
     * Reports bytes without a record, and records without their bytes.
     *
     * @param deep whether to read every payload, instead of checking only its size
     */
    public void run(boolean deep, Consumer<Finding> findings) {
        Map<String, PayloadStore> reachable = new HashMap<>();
        staging.stores().forEach((name, store) -> {
            try {
                findOrphans(store)
                        .forEach(id -> findings.accept(new Finding(
                                "orphaned-bytes",
                                "Store " + name + " holds " + id + ", of which the catalog has no record.")));
                reachable.put(name, store);
            } catch (IOException | UncheckedIOException e) {
                findings.accept(
                        new Finding("store-unreachable", "Store " + name + " cannot be read: " + e.getMessage()));
            }
        });
        List<ExpectedPayload> page = catalog.audits().findStagedAfter(new UUID(0, 0), PAGE_SIZE);
        while (!page.isEmpty()) {
            for (ExpectedPayload payload : page) {
                Optional.ofNullable(reachable.get(payload.store()))
                        .flatMap(store -> findDamage(store, payload, deep))
                        .filter(finding ->
                                catalog.payloads().storeOf(payload.id()).isPresent())
                        .ifPresent(findings);
            }
            page = catalog.audits().findStagedAfter(page.get(page.size() - 1).id(), PAGE_SIZE);
        }
    }

    /** Returns each key of each encrypted store, with the number of payloads that need it. */
    public List<CheckReport.Key> keys() {
        List<CheckReport.Key> keys = new ArrayList<>();
        staging.stores().forEach((name, store) -> {
            if (store instanceof EncryptedStore encrypted) {
                Map<@Nullable String, Long> counts = new LinkedHashMap<>();
                encrypted.keys().file().names().forEach(key -> counts.put(key, 0L));
                catalog.encryption().keysInUse(name).forEach(use -> counts.put(use.key(), use.payloads()));
                counts.forEach((key, count) -> keys.add(new CheckReport.Key(
                        name,
                        key == null ? null : PayloadKey.idOf(key),
                        encrypted.keys().isPrimary(key),
                        count)));
            }
        });
        return keys;
    }

    /**
     * Lists the store twice. A record is deleted only after its bytes, so bytes are orphaned if they still exist after
     * their record was found missing.
     */
    private List<UUID> findOrphans(PayloadStore store) throws IOException {
        Set<UUID> suspects;
        try (Stream<UUID> ids = store.ids()) {
            suspects = ids.filter(id -> !catalog.audits().isRecorded(id))
                    .limit(PAGE_SIZE)
                    .collect(Collectors.toSet());
        }
        if (suspects.isEmpty()) {
            return List.of();
        }
        try (Stream<UUID> ids = store.ids()) {
            return ids.filter(suspects::contains).toList();
        }
    }

    private static Optional<Finding> findDamage(PayloadStore store, ExpectedPayload payload, boolean deep) {
        try {
            if (deep || !store.holds(payload.id(), payload.size())) {
                try (InputStream stored = store.open(payload.id(), 0)) {
                    if (!deep) {
                        throw PayloadException.corrupt(payload.id(), "no longer has its " + payload.size() + " bytes");
                    }
                    new VerifiedStream(stored, payload.id(), payload.size(), payload.crc32c())
                            .transferTo(OutputStream.nullOutputStream());
                }
            }
            return Optional.empty();
        } catch (PayloadException e) {
            return Optional.of(new Finding(e.code().code(), String.valueOf(e.getMessage())));
        } catch (IOException e) {
            return Optional.of(new Finding(
                    "payload-unreadable", "The payload " + payload.id() + " cannot be read: " + e.getMessage()));
        }
    }
}
