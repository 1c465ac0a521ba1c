package dev.cloakroom.staging.encryption;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.crypto.tink.AccessesPartialKey;
import com.google.crypto.tink.InsecureSecretKeyAccess;
import com.google.crypto.tink.streamingaead.AesGcmHkdfStreamingKey;
import com.google.crypto.tink.subtle.AesGcmHkdfStreaming;
import dev.cloakroom.sql.payload.EncryptionDao;
import java.security.GeneralSecurityException;
import java.util.HexFormat;
import java.util.UUID;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** One key of a key file. */
public final class PayloadKey {
    private final String name;
    private final AesGcmHkdfStreaming cipher;

    @AccessesPartialKey
    PayloadKey(int id, AesGcmHkdfStreamingKey key) throws GeneralSecurityException {
        Mac mac = Mac.getInstance("HmacSHA256");
        mac.init(new SecretKeySpec(
                key.getInitialKeyMaterial().toByteArray(InsecureSecretKeyAccess.get()), "HmacSHA256"));
        // The segment size is included, because the same secret with another size cannot read the payload either.
        byte[] fingerprint =
                mac.doFinal(("fingerprint " + key.getParameters().getCiphertextSegmentSizeBytes()).getBytes(UTF_8));
        this.name = Integer.toUnsignedString(id) + "/" + HexFormat.of().formatHex(fingerprint, 0, 8);
        // A keyset's own primitive would try each of its keys on every payload, and cannot tell a ciphertext's size.
        this.cipher = (AesGcmHkdfStreaming) AesGcmHkdfStreaming.create(key);
    }

    /** Returns the key's id in its file, which is the part of its name that users see. */
    public static String idOf(String name) {
        return name.substring(0, name.indexOf('/'));
    }

    /** The key's id and a fingerprint, which reveals nothing of the key. The catalog stores it. */
    public String name() {
        return name;
    }

    AesGcmHkdfStreaming cipher() {
        return cipher;
    }

    /** Returns where a part ends in the stored bytes, if it ends at this position of the plaintext. */
    public long storedEnd(EncryptionDao.PartStart start, long position) {
        return start.storedPosition() + cipher.expectedCiphertextSize(position - start.position());
    }

    /** Binds a part to its payload and its position, so that it cannot be decrypted anywhere else. */
    static byte[] associatedData(UUID payload, EncryptionDao.PartStart start) {
        return (payload + " " + start.position()).getBytes(UTF_8);
    }
}
