/** Narayana, set up so that PostgreSQL, Artemis and folders commit together and are recovered after a crash. */
@NullMarked
package dev.cloakroom.xa;

import org.jspecify.annotations.NullMarked;
