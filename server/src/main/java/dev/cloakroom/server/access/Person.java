package dev.cloakroom.server.access;

import java.util.List;

/**
 * Someone whom the OpenID provider has identified.
 *
 * @param name a readable name, followed by the subject in parentheses. Only the subject is unique, and no token's name has this form
 */
public record Person(String name, List<String> groups) {}
