/** The outlet that delivers to an SFTP server. */
@NullMarked
package dev.cloakroom.connectors.sftp;

import org.jspecify.annotations.NullMarked;
