/** The transactional folder, which is a custom XA resource, and the store that is built on it. */
@NullMarked
package dev.cloakroom.staging.folder;

import org.jspecify.annotations.NullMarked;
