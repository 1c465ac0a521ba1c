package dev.cloakroom.protocol;

/**
 * An error response in the format of RFC 9457.
 *
 * @param code a stable code for programs: one of {@link ErrorCode}, or one that a later release added
 * @param detail a text for people, with the cause and what to do
 */
public record Problem(String title, int status, String code, String detail) {}
