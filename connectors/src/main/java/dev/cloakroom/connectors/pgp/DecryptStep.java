package dev.cloakroom.connectors.pgp;

import dev.cloakroom.connectors.common.HeaderLimit;
import dev.cloakroom.connectors.common.StepResults;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.spi.step.StepException;
import dev.cloakroom.spi.step.StepInput;
import dev.cloakroom.spi.step.StepOutput;
import dev.cloakroom.spi.step.StreamStep;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.io.input.BOMInputStream;
import org.bouncycastle.bcpg.ArmoredInputStream;
import org.bouncycastle.openpgp.PGPCompressedData;
import org.bouncycastle.openpgp.PGPEncryptedDataList;
import org.bouncycastle.openpgp.PGPException;
import org.bouncycastle.openpgp.PGPKeyPair;
import org.bouncycastle.openpgp.PGPLiteralData;
import org.bouncycastle.openpgp.PGPMarker;
import org.bouncycastle.openpgp.PGPObjectFactory;
import org.bouncycastle.openpgp.PGPOnePassSignature;
import org.bouncycastle.openpgp.PGPOnePassSignatureList;
import org.bouncycastle.openpgp.PGPPadding;
import org.bouncycastle.openpgp.PGPSignature;
import org.bouncycastle.openpgp.PGPSignatureList;
import org.bouncycastle.openpgp.PGPUtil;
import org.bouncycastle.openpgp.api.OpenPGPCertificate;
import org.bouncycastle.openpgp.bc.BcPGPObjectFactory;
import org.jspecify.annotations.Nullable;

/** Decrypts one OpenPGP message, and checks its integrity and its signature. Both are known only after its last byte. */
final class DecryptStep implements StreamStep {
    private static final int BUFFER_SIZE = 64 * 1024;

    /** A message may be compressed both inside and outside its signature. */
    private static final int MAX_COMPRESSIONS = 2;

    private final List<PGPKeyPair> keys;
    private final List<OpenPGPCertificate> signers;

    /** If there are no signers, no signature is checked. */
    DecryptStep(List<PGPKeyPair> keys, List<OpenPGPCertificate> signers) {
        this.keys = keys;
        this.signers = signers;
    }

    @Override
    public void apply(StepInput input, StepOutput output) throws StepException {
        StepResults.removeSuffix(input, output, ".pgp", ".gpg", ".asc");
        try {
            decrypt(input.bytes(), output);
        } catch (ProblemException e) {
            throw e;
        } catch (IOException | PGPException | RuntimeException e) {
            // The library's text could tell a sender which of its changes to a captured message were noticed.
            throw new StepException("it is not a complete, undamaged OpenPGP message", e);
        }
    }

    private void decrypt(InputStream message, StepOutput output) throws IOException, PGPException, StepException {
        HeaderLimit raw = new HeaderLimit(message);
        InputStream binary = PGPUtil.getDecoderStream(new BufferedInputStream(
                BOMInputStream.builder().setInputStream(raw).get(), BUFFER_SIZE));
        PGPObjectFactory packets = new BcPGPObjectFactory(binary);
        if (!(next(packets) instanceof PGPEncryptedDataList recipients)) {
            throw new StepException("it is not an encrypted OpenPGP message. A signature alone is not enough");
        }
        raw.lift();
        DecryptedMessage decryption = DecryptedMessage.begin(recipients, keys);
        SignatureCheck signature = new SignatureCheck(signers);
        List<PGPSignature> trailing = new ArrayList<>();
        readContent(decryption.content(), 0, signature, trailing, output);
        decryption.verifyIntegrity();
        signature.verify(trailing);
        raw.restart();
        // After the end of one armored block, a further read starts the next.
        if (next(packets) != null || (binary instanceof ArmoredInputStream && binary.read() >= 0)) {
            throw new StepException("it has more data after its first message. Send each message as a file of its own");
        }
    }

    /** Reads one layer of the message, which has either the data or a compressed layer, and any signatures around that. */
    private static void readContent(
            InputStream layer, int depth, SignatureCheck signature, List<PGPSignature> trailing, StepOutput output)
            throws IOException, PGPException, StepException {
        HeaderLimit limited = new HeaderLimit(layer);
        PGPObjectFactory packets = new BcPGPObjectFactory(limited);
        Object packet = next(packets);
        for (;
                packet instanceof PGPOnePassSignatureList || packet instanceof PGPSignatureList;
                packet = next(packets)) {
            for (Object one : (Iterable<?>) packet) {
                if (one instanceof PGPOnePassSignature announced) {
                    signature.expect(announced);
                } else {
                    signature.expect((PGPSignature) one);
                }
            }
        }
        limited.lift();
        if (packet instanceof PGPLiteralData data) {
            StepResults.copy(data.getInputStream(), output.bytes(), signature::update);
        } else if (packet instanceof PGPCompressedData compressed && depth < MAX_COMPRESSIONS) {
            readContent(compressed.getDataStream(), depth + 1, signature, trailing, output);
            compressed.getInputStream().transferTo(OutputStream.nullOutputStream());
        } else {
            throw new PGPException("The message has no data");
        }
        limited.restart();
        for (packet = next(packets); packet != null; packet = next(packets)) {
            if (!(packet instanceof PGPSignatureList signatures)) {
                throw new PGPException("The message has a second content");
            }
            signatures.forEach(trailing::add);
        }
    }

    private static @Nullable Object next(PGPObjectFactory packets) throws IOException {
        Object packet = packets.nextObject();
        while (packet instanceof PGPMarker || packet instanceof PGPPadding) {
            packet = packets.nextObject();
        }
        return packet;
    }
}
