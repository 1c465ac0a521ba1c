package dev.cloakroom.client;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;

/** A stream, which can be read only once. Its latest piece is held until the node has it. */
final class StreamContent extends Content {
    private static final int PIECE = 8 << 20;

    private final InputStream stream;
    private byte[] piece = {};
    private boolean ended;

    StreamContent(InputStream stream) {
        this.stream = stream;
    }

    @Override
    Optional<byte[]> whole(int most) throws IOException {
        if (seen() == 0) {
            readPiece(most + 1);
        }
        return ended && seen() <= most ? Optional.of(piece) : Optional.empty();
    }

    @Override
    Stretch from(long offset) throws IOException {
        if (offset == seen()) {
            readPiece(PIECE);
        }
        long left = seen() - offset;
        if (left > piece.length) {
            throw new Hopeless(
                    "The node has given the upload up, and a stream cannot be read again. Send it anew.", null);
        }
        return new Stretch(new ByteArrayInputStream(piece, piece.length - (int) left, (int) left), left, left == 0);
    }

    @Override
    void readTo(long offset) throws IOException {
        while (seen() < offset && !ended) {
            readPiece((int) Math.min(PIECE, offset - seen()));
        }
    }

    @Override
    boolean endsAt(long offset) throws IOException {
        return from(offset).isLast();
    }

    @Override
    public void close() throws IOException {
        stream.close();
    }

    private void readPiece(int size) throws Hopeless {
        if (!ended) {
            try {
                piece = stream.readNBytes(size);
            } catch (IOException e) {
                throw new Hopeless(e.getMessage(), e);
            }
            ended = piece.length < size;
            see(seen(), piece, 0, piece.length);
        }
    }
}
