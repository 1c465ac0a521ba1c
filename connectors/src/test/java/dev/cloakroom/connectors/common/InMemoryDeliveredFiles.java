package dev.cloakroom.connectors.common;

import dev.cloakroom.spi.outlet.DeliveredFiles;
import dev.cloakroom.spi.outlet.DeliveredFiles.DeliveredFile;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/** Keeps the records in memory. It has no locks, and never reports a newer message. */
public class InMemoryDeliveredFiles implements DeliveredFiles {
    private final Map<UUID, Entry> entries = new ConcurrentHashMap<>();

    private record Entry(String destination, DeliveredFile file) {}

    /** The destination of each record. */
    public List<String> destinations() {
        return entries.values().stream().map(Entry::destination).toList();
    }

    @Override
    public boolean tryLock(String destination, String name) {
        return true;
    }

    @Override
    public Optional<DeliveredFile> find(UUID delivery, String destination) {
        return Optional.ofNullable(entries.get(delivery))
                .filter(entry -> entry.destination().equals(destination))
                .map(Entry::file);
    }

    @Override
    public Optional<DeliveredFile> findNewer(UUID message, String destination, String name) {
        return Optional.empty();
    }

    @Override
    public boolean isOrderUnknown(UUID message, String destination, String name) {
        return false;
    }

    @Override
    public void deleteNewer(UUID message, String destination, String name) {}

    @Override
    public List<String> unconfirmedTempNames(String destination, String name) {
        return List.of();
    }

    @Override
    public void save(UUID delivery, String destination, DeliveredFile file) {
        entries.put(delivery, new Entry(destination, file));
    }

    @Override
    public void saveInTransaction(UUID delivery, String destination, DeliveredFile file) {
        save(delivery, destination, file);
    }

    @Override
    public void delete(UUID delivery) {
        entries.remove(delivery);
    }

    @Override
    public void deleteInTransaction(UUID delivery) {
        delete(delivery);
    }
}
