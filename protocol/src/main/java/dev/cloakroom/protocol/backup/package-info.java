/** The files of a backup, which the client writes and a restore reads. */
@NullMarked
package dev.cloakroom.protocol.backup;

import org.jspecify.annotations.NullMarked;
