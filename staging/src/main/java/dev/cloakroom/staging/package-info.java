/** Where payloads wait: the contract of a store, and the bookkeeping that keeps stores and catalog in step. */
@NullMarked
package dev.cloakroom.staging;

import org.jspecify.annotations.NullMarked;
