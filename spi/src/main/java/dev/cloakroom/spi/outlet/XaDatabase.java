package dev.cloakroom.spi.outlet;

import java.io.Closeable;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;

/** A PostgreSQL database that is a destination. Each use has a connection of its own. */
public interface XaDatabase {
    /** Opens a connection outside the transaction. The caller closes it. */
    Connection connect() throws SQLException;

    /** Opens a connection in the thread's transaction. It is closed when the transaction ends. */
    Branch begin() throws SQLException;

    /**
     * Reserves disk space and connections for a load, if this is the node's own database. It waits while too many other
     * loads are running.
     *
     * @throws IOException if the load would fill the node's disk
     */
    Closeable reserve(long bytes) throws IOException;

    /** The work of one attempt in this database. */
    interface Branch {
        Connection connection();

        /** Ends the work, and fails if the database refuses it. After this it takes effect if the delivery commits. */
        void prepare() throws SQLException;

        /** Undoes the work. The transaction can still commit without it. */
        void discard();
    }
}
