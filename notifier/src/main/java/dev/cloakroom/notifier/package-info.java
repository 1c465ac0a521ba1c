/**
 * Handles what follows an attempt: consumers' answers, rules, operators' commands, repairs, and the release and
 * deletion of payloads.
 */
@NullMarked
package dev.cloakroom.notifier;

import org.jspecify.annotations.NullMarked;
