package dev.cloakroom.client;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;

/** A stream, which can be read only once. Its latest piece is held, and counts as seen only as far as the node has it. */
final class StreamContent extends Content {
    private static final int PIECE = 8 << 20;

    private final InputStream stream;
    private byte[] piece = {};
    private long end;
    private boolean ended;

    StreamContent(InputStream stream) {
        this.stream = stream;
    }

    @Override
    Optional<byte[]> whole(int most) throws IOException {
        readPiece(most + 1);
        return ended ? Optional.of(piece) : Optional.empty();
    }

    @Override
    Stretch from(long offset) throws IOException {
        if (offset < seen()) {
            throw new Hopeless(
                    "The node has given the upload up, and a stream cannot be read again. Send it anew.", null);
        }
        if (offset == end) {
            readPiece(PIECE);
        }
        int left = (int) (end - offset);
        return new Stretch(new ByteArrayInputStream(piece, piece.length - left, left), left, left == 0);
    }

    @Override
    void readTo(long offset) throws IOException {
        while (seen() < offset && !(ended && seen() == end)) {
            if (seen() == end) {
                readPiece(PIECE);
            }
            see(seen(), piece, piece.length - (int) (end - seen()), (int) (Math.min(offset, end) - seen()));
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
            end += piece.length;
        }
    }
}
