/** Tests that every outlet, store and step must pass, and the test doubles that they use. */
@NullMarked
package dev.cloakroom.contracts;

import org.jspecify.annotations.NullMarked;
