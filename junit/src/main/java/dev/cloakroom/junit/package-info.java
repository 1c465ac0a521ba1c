/** A real Cloakroom node for JUnit 5 tests. See {@link dev.cloakroom.junit.CloakroomExtension}. */
@NullMarked
package dev.cloakroom.junit;

import org.jspecify.annotations.NullMarked;
