package dev.cloakroom.connectors.folder;

import dev.cloakroom.connectors.common.FileNameTemplate.IfExists;
import dev.cloakroom.connectors.common.InMemoryDeliveredFiles;
import dev.cloakroom.connectors.common.VisibleFiles;
import dev.cloakroom.contracts.OutletContract;
import dev.cloakroom.contracts.Work;
import dev.cloakroom.spi.outlet.Outlet;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

class FolderOutletContractTest extends OutletContract {
    private TestDestinationFolder folder;

    @BeforeEach
    void createFolder(@TempDir Path root) {
        folder = new TestDestinationFolder(root);
    }

    @Override
    protected Outlet newOutlet() {
        return folder.newOutlet(IfExists.FAIL, true, new InMemoryDeliveredFiles());
    }

    @Override
    protected List<byte[]> received() throws IOException {
        return VisibleFiles.contents(folder.root());
    }

    @Override
    protected void stopDestination() {
        folder.isAvailable = false;
    }

    @Override
    protected void startDestination() {
        folder.isAvailable = true;
    }

    @Override
    protected boolean isTransactional() {
        return true;
    }

    @Override
    protected void inTransaction(Work work) throws Exception {
        folder.inTransaction(work);
    }
}
