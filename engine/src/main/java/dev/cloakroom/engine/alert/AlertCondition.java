package dev.cloakroom.engine.alert;

/**
 * Something that is wrong now.
 *
 * @param subject identifies it among the conditions of its kind
 * @param page the console's page for it, as the part of the URL after {@code #/}
 */
record AlertCondition(String subject, String text, long count, String page) {
    static final String OVERVIEW = "overview";
}
