package dev.cloakroom.protocol;

/**
 * An error as RFC 9457 shapes it.
 *
 * @param code stable, for programs: one of {@link ErrorCode}, or one that a later release added
 * @param detail for people: the cause, and what to do
 */
public record Problem(String title, int status, String code, String detail) {}
