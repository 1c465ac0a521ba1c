package dev.cloakroom.protocol;

import java.util.List;

/** The names of a node's inboxes and outlets, and of the outlets that are paused. */
public record ConfiguredNames(List<String> inboxes, List<String> outlets, List<String> pausedOutlets) {}
