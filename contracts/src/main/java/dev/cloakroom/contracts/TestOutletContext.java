package dev.cloakroom.contracts;

import dev.cloakroom.spi.config.DatabaseLogin;
import dev.cloakroom.spi.outlet.CleanupRecords;
import dev.cloakroom.spi.outlet.DeliveredFiles;
import dev.cloakroom.spi.outlet.DestinationFolder;
import dev.cloakroom.spi.outlet.OutletContext;
import dev.cloakroom.spi.outlet.XaDatabase;
import java.nio.file.Path;
import java.time.Clock;
import org.jspecify.annotations.Nullable;

/** The context of an outlet named {@code out}. Extend it if the outlet needs a folder, a database or the delivered files. */
public class TestOutletContext extends TestPluginContext implements OutletContext {
    private final CleanupRecords cleanupRecords = new TestCleanupRecords();

    public TestOutletContext() {
        this(Clock.systemUTC());
    }

    public TestOutletContext(Clock clock) {
        super("out", clock);
    }

    @Override
    public DestinationFolder folder(Path path) {
        throw new UnsupportedOperationException("Override folder() to test an outlet that uses it");
    }

    @Override
    public XaDatabase database(@Nullable DatabaseLogin login) {
        throw new UnsupportedOperationException("Override database() to test an outlet that uses it");
    }

    @Override
    public DeliveredFiles deliveredFiles() {
        throw new UnsupportedOperationException("Override deliveredFiles() to test an outlet that uses it");
    }

    /** Keeps the notes in memory, for all outlets that are opened with this context. */
    @Override
    public CleanupRecords cleanupRecords() {
        return cleanupRecords;
    }

    @Override
    public Path spoolFolder() {
        return Path.of(System.getProperty("java.io.tmpdir"));
    }
}
