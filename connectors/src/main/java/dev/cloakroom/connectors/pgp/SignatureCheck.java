package dev.cloakroom.connectors.pgp;

import dev.cloakroom.spi.step.StepException;
import java.time.Instant;
import java.util.List;
import org.bouncycastle.bcpg.HashAlgorithmTags;
import org.bouncycastle.openpgp.PGPException;
import org.bouncycastle.openpgp.PGPOnePassSignature;
import org.bouncycastle.openpgp.PGPPublicKey;
import org.bouncycastle.openpgp.PGPSignature;
import org.bouncycastle.openpgp.api.OpenPGPCertificate;
import org.bouncycastle.openpgp.operator.PGPContentVerifierBuilderProvider;
import org.bouncycastle.openpgp.operator.bc.BcPGPContentVerifierBuilderProvider;
import org.bouncycastle.openpgp.operator.jcajce.JcaPGPContentVerifierBuilderProvider;
import org.jspecify.annotations.Nullable;

/** Verifies that one message is signed by one of the accepted signers. If there are none, it accepts every message. */
final class SignatureCheck {
    private final List<OpenPGPCertificate> signers;
    private String problem = "it is not signed";

    /** Only the first signature by an accepted key is verified, so that a message is hashed once. */
    private @Nullable PGPOnePassSignature announced;

    private @Nullable PGPSignature leading;

    SignatureCheck(List<OpenPGPCertificate> signers) {
        this.signers = signers;
    }

    /** Handles the announcement of a signature that follows the data. */
    void expect(PGPOnePassSignature signature) throws PGPException {
        PGPPublicKey key = keyFor(signature.getKeyID(), signature.getHashAlgorithm(), signature.getSignatureType());
        if (key != null) {
            signature.init(verifierFor(key), key);
            announced = signature;
        }
    }

    /** Handles a signature that precedes the data, as older programs write it. */
    void expect(PGPSignature signature) throws PGPException {
        PGPPublicKey key = keyFor(signature.getKeyID(), signature.getHashAlgorithm(), signature.getSignatureType());
        if (key != null) {
            signature.init(verifierFor(key), key);
            leading = signature;
        }
    }

    void update(byte[] block, int count) {
        if (announced != null) {
            announced.update(block, 0, count);
        } else if (leading != null) {
            leading.update(block, 0, count);
        }
    }

    /** Call this after the data, with the signatures that have followed it. */
    void verify(List<PGPSignature> trailing) throws PGPException, StepException {
        if (signers.isEmpty()) {
            return;
        }
        if (announced == null && leading == null) {
            throw new StepException(problem);
        }
        PGPSignature signature = leading;
        for (PGPSignature candidate : trailing) {
            // The announcement is not signed. If it could differ, a key's own certification would pass as a document's
            // signature.
            if (announced != null
                    && candidate.getKeyID() == announced.getKeyID()
                    && candidate.getSignatureType() == announced.getSignatureType()
                    && candidate.getHashAlgorithm() == announced.getHashAlgorithm()) {
                signature = candidate;
            }
        }
        if (signature == null || !(announced == null ? signature.verify() : announced.verify(signature))) {
            throw new StepException("its signature does not match its content");
        }
        long validSeconds =
                signature.hasSubpackets() ? signature.getHashedSubPackets().getSignatureExpirationTime() : 0;
        if (validSeconds > 0
                && signature
                        .getCreationTime()
                        .toInstant()
                        .plusSeconds(validSeconds)
                        .isBefore(Instant.now())) {
            throw new StepException("its signature has expired");
        }
    }

    private @Nullable PGPPublicKey keyFor(long keyId, int hash, int type) {
        if (announced != null || leading != null) {
            return null;
        }
        String signed = "it is signed by the key " + KeyFiles.id(keyId);
        problem = signed + ", which is not among the signers";
        for (OpenPGPCertificate signer : signers) {
            PGPPublicKey key = signer.getPGPPublicKeyRing().getPublicKey(keyId);
            if (key == null) {
                continue;
            }
            if (!KeyFiles.canSign(signer, keyId)) {
                problem = signed + ", which has expired, is revoked or may not sign";
            } else if (hash == HashAlgorithmTags.MD5) {
                problem = signed + " with MD5, which is not safe";
            } else if (type != PGPSignature.BINARY_DOCUMENT && type != PGPSignature.CANONICAL_TEXT_DOCUMENT) {
                problem = signed + ", but not as a document";
            } else {
                return key;
            }
        }
        return null;
    }

    private static PGPContentVerifierBuilderProvider verifierFor(PGPPublicKey key) {
        return KeyFiles.needsBouncyCastle(key)
                ? new BcPGPContentVerifierBuilderProvider()
                : new JcaPGPContentVerifierBuilderProvider();
    }
}
