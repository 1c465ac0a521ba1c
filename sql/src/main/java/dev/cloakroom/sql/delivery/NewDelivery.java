package dev.cloakroom.sql.delivery;

import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A delivery of a new message. At an ordered outlet, {@code place} is its position in the batch, from 0. */
public record NewDelivery(UUID id, String outlet, @Nullable Integer place) {}
