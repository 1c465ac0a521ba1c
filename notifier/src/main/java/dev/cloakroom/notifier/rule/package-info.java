/** Rules, which retry or terminate a suspended delivery without an operator. */
@NullMarked
package dev.cloakroom.notifier.rule;

import org.jspecify.annotations.NullMarked;
