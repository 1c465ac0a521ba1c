package dev.cloakroom.protocol;

import java.util.List;

/** The alerts that are firing, oldest first. */
public record AlertList(List<Alert> items) {}
