package dev.cloakroom.connectors.pgp;

import dev.cloakroom.spi.step.StepException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import org.bouncycastle.bcpg.SymmetricKeyAlgorithmTags;
import org.bouncycastle.openpgp.PGPEncryptedDataList;
import org.bouncycastle.openpgp.PGPException;
import org.bouncycastle.openpgp.PGPKeyPair;
import org.bouncycastle.openpgp.PGPPublicKeyEncryptedData;
import org.bouncycastle.openpgp.PGPSessionKey;
import org.bouncycastle.openpgp.operator.PGPDataDecryptor;
import org.bouncycastle.openpgp.operator.bc.BcPublicKeyDataDecryptorFactory;
import org.bouncycastle.openpgp.operator.jcajce.JceSessionKeyDataDecryptorFactoryBuilder;

/** The decrypted content of a message, for the first of its recipients whose private key is known. */
record DecryptedMessage(PGPPublicKeyEncryptedData data, InputStream content) {
    /** Each try costs a private-key operation. */
    private static final int MAX_RECIPIENTS = 100;

    static DecryptedMessage begin(PGPEncryptedDataList recipients, List<PGPKeyPair> keys)
            throws PGPException, StepException {
        List<String> others = new ArrayList<>();
        for (int i = 0; i < Math.min(recipients.size(), MAX_RECIPIENTS); i++) {
            if (!(recipients.get(i) instanceof PGPPublicKeyEncryptedData data)) {
                others.add("a passphrase");
                continue;
            }
            boolean isHidden = data.getKeyIdentifier().isWildcard();
            for (PGPKeyPair key : keys) {
                if (isHidden ? opens(data, key) : key.getKeyIdentifier().matches(data.getKeyIdentifier())) {
                    if (!data.isIntegrityProtected() && !data.isAEAD()) {
                        throw new StepException(
                                "it has no integrity protection. The sender must turn that on, or use a newer program");
                    }
                    return new DecryptedMessage(data, data.getDataStream(new Factory(key)));
                }
            }
            others.add(
                    isHidden
                            ? "a hidden key"
                            : "the key " + KeyFiles.id(data.getKeyIdentifier().getKeyId()));
        }
        throw new StepException("it is encrypted for "
                + String.join(" and ", others.stream().distinct().limit(5).toList()) + ", and not for this step's key");
    }

    /** With AEAD, reading to the end is the check. */
    void verifyIntegrity() throws IOException, PGPException {
        content.transferTo(OutputStream.nullOutputStream());
        if (!data.isAEAD() && !data.verify()) {
            throw new PGPException("The message has been modified");
        }
    }

    private static boolean opens(PGPPublicKeyEncryptedData data, PGPKeyPair key) {
        try {
            return key.getPublicKey().getAlgorithm() == data.getAlgorithm()
                    && data.getSessionKey(new Factory(key)).getKey().length > 0;
        } catch (PGPException | RuntimeException e) {
            return false;
        }
    }

    /** Uses the JDK for AES, because that uses the processor's instructions. */
    private static final class Factory extends BcPublicKeyDataDecryptorFactory {
        Factory(PGPKeyPair key) {
            super(key);
        }

        @Override
        public PGPDataDecryptor createDataDecryptor(boolean withIntegrity, int algorithm, byte[] key)
                throws PGPException {
            return algorithm >= SymmetricKeyAlgorithmTags.AES_128 && algorithm <= SymmetricKeyAlgorithmTags.AES_256
                    ? new JceSessionKeyDataDecryptorFactoryBuilder()
                            .build(new PGPSessionKey(algorithm, key))
                            .createDataDecryptor(withIntegrity, algorithm, key)
                    : super.createDataDecryptor(withIntegrity, algorithm, key);
        }
    }
}
