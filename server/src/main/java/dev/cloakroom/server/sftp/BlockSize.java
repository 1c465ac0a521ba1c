package dev.cloakroom.server.sftp;

import java.util.concurrent.ThreadLocalRandom;

/**
 * The size of the writes that one connection asks its client for. OpenSSH closes a cancelled file as if it were whole, and always
 * after a full block. So the size is odd and random: hardly any whole file ends with a full block, and none does so on every connection.
 */
final class BlockSize {

    private static final int RANGE = 16 * 1024;

    private final int bytes;

    BlockSize(int maxBytes) {
        bytes = ThreadLocalRandom.current().nextInt(maxBytes - RANGE, maxBytes - 1) | 1;
    }

    int bytes() {
        return bytes;
    }
}
