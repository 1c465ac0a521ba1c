/** The transactional folder, an XA resource of our own, and the store that is built on it. */
@NullMarked
package dev.cloakroom.staging.folder;

import org.jspecify.annotations.NullMarked;
