package dev.cloakroom.spi.outlet;

import java.io.IOException;

/** An outlet's folder is missing, or is not the expected folder. The message tells the operator what to do. */
public final class FolderUnavailableException extends IOException {
    private static final long serialVersionUID = 1;

    public FolderUnavailableException(String message) {
        super(message);
    }
}
