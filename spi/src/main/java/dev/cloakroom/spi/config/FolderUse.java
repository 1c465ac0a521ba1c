package dev.cloakroom.spi.config;

/** What a folder is used for. The node refuses a configuration in which two uses conflict. */
public enum FolderUse {
    /** It holds staged payloads. No other folder may be inside it or around it. */
    STORE,
    /** Files are delivered into it. Several outlets may share it. */
    DESTINATION,
    /** Files are taken from it. It can have one reader, and no outlet may deliver into it. */
    SOURCE,
    /** As {@link #SOURCE}, but its subfolders are read too, so no other folder may be inside it. */
    SOURCE_TREE
}
