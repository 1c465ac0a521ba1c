/** Health checks, warnings and the status report. */
@NullMarked
package dev.cloakroom.engine.status;

import org.jspecify.annotations.NullMarked;
