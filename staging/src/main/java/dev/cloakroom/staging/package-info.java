/** The interface of a payload store, and the bookkeeping that keeps the stores consistent with the catalog. */
@NullMarked
package dev.cloakroom.staging;

import org.jspecify.annotations.NullMarked;
