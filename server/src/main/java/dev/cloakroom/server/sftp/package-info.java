/** The SFTP server, through which partners upload to inboxes. */
@NullMarked
package dev.cloakroom.server.sftp;

import org.jspecify.annotations.NullMarked;
