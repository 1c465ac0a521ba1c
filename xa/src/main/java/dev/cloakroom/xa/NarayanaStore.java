package dev.cloakroom.xa;

import com.arjuna.ats.arjuna.common.Uid;
import com.arjuna.ats.arjuna.coordinator.ActionManager;
import com.arjuna.ats.arjuna.exceptions.ObjectStoreException;
import com.arjuna.ats.arjuna.objectstore.ObjectStoreAPI;
import com.arjuna.ats.arjuna.objectstore.StateStatus;
import com.arjuna.ats.arjuna.state.InputObjectState;
import com.arjuna.ats.arjuna.state.OutputObjectState;
import com.arjuna.ats.internal.arjuna.common.UidHelper;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Adapts the {@link TransactionLog} to Narayana's object store interface. It stores commit decisions and rejects all
 * other records. This also stops recovery from moving a record aside after one failed read. If it did, the
 * transaction's remaining branches would look undecided and be rolled back.
 */
final class NarayanaStore implements ObjectStoreAPI {
    private static final String DECISION = "/StateManager/BasicAction/TwoPhaseCoordinator/AtomicAction";

    private final TransactionLog log;

    NarayanaStore(TransactionLog log) {
        this.log = log;
    }

    @Override
    public boolean write_committed(Uid id, String type, OutputObjectState state) throws ObjectStoreException {
        return type.equals(DECISION)
                && translateErrors(() -> {
                    log.write(id.stringForm(), state.buffer());
                    return true;
                });
    }

    @Override
    public boolean remove_committed(Uid id, String type) throws ObjectStoreException {
        return type.equals(DECISION)
                && translateErrors(() -> {
                    log.remove(id.stringForm());
                    return true;
                });
    }

    @Override
    public @Nullable InputObjectState read_committed(Uid id, String type) throws ObjectStoreException {
        if (!type.equals(DECISION)) {
            return null;
        }
        return translateErrors(() -> log.read(id.stringForm()))
                .map(record -> new InputObjectState(id, type, record))
                .orElse(null);
    }

    @Override
    public int currentState(Uid id, String type) throws ObjectStoreException {
        return read_committed(id, type) == null ? StateStatus.OS_UNKNOWN : StateStatus.OS_COMMITTED;
    }

    @Override
    public boolean isType(Uid id, String type, int state) throws ObjectStoreException {
        return currentState(id, type) == state;
    }

    @Override
    public boolean allObjUids(String type, InputObjectState into) throws ObjectStoreException {
        return translateErrors(() -> {
            OutputObjectState ids = new OutputObjectState();
            for (String id : type.equals(DECISION) ? log.ownIds() : List.<String>of()) {
                // Skips a transaction that a thread is still finishing. Replaying it would log a needless warning.
                if (ActionManager.manager().get(new Uid(id)) == null) {
                    UidHelper.packInto(new Uid(id), ids);
                }
            }
            UidHelper.packInto(Uid.nullUid(), ids);
            into.setBuffer(ids.buffer());
            return true;
        });
    }

    @Override
    public boolean allObjUids(String type, InputObjectState into, int state) throws ObjectStoreException {
        return allObjUids(type, into);
    }

    @Override
    public boolean allTypes(InputObjectState into) throws ObjectStoreException {
        return translateErrors(() -> {
            OutputObjectState types = new OutputObjectState();
            types.packString(DECISION);
            types.packString("");
            into.setBuffer(types.buffer());
            return true;
        });
    }

    @Override
    public String getStoreName() {
        return "cloakroom.transaction_log";
    }

    @Override
    public boolean fullCommitNeeded() {
        return false;
    }

    @Override
    public boolean commit_state(Uid id, String type) {
        return false;
    }

    @Override
    public @Nullable InputObjectState read_uncommitted(Uid id, String type) {
        return null;
    }

    @Override
    public boolean remove_uncommitted(Uid id, String type) {
        return false;
    }

    @Override
    public boolean write_uncommitted(Uid id, String type, OutputObjectState state) {
        return false;
    }

    @Override
    public boolean hide_state(Uid id, String type) {
        return false;
    }

    @Override
    public boolean reveal_state(Uid id, String type) {
        return false;
    }

    @Override
    public void sync() {}

    @Override
    public void start() {}

    @Override
    public void stop() {}

    private static <T> T translateErrors(Access<T> access) throws ObjectStoreException {
        try {
            return access.run();
        } catch (SQLException | IOException e) {
            throw new ObjectStoreException(e);
        }
    }

    private interface Access<T> {
        T run() throws SQLException, IOException;
    }
}
