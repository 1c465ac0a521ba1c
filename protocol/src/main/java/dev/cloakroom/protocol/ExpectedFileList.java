package dev.cloakroom.protocol;

import java.util.List;

/** The files that the inboxes expect, in the order of the configuration. */
public record ExpectedFileList(List<ExpectedFile> items) {}
