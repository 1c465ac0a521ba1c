package dev.cloakroom.cli;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Base64;
import javax.crypto.Cipher;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * A text under a passphrase, by the JDK's AES-256-GCM and PBKDF2. Users keep such files, so the form is fixed: a first
 * line, and then the salt, the nonce and the ciphertext in Base64.
 */
final class Seal {
    private static final String FIRST_LINE = "cloakroom-encrypted 1";
    private static final int SALT = 16;
    private static final int NONCE = 12;
    private static final int ROUNDS = 600_000;

    private Seal() {}

    static String close(byte[] plain, char[] passphrase) throws GeneralSecurityException {
        byte[] start = new byte[SALT + NONCE];
        new SecureRandom().nextBytes(start);
        byte[] secret = cipher(Cipher.ENCRYPT_MODE, start, passphrase).doFinal(plain);
        byte[] whole = ByteBuffer.allocate(start.length + secret.length)
                .put(start)
                .put(secret)
                .array();
        return FIRST_LINE + "\n" + Base64.getMimeEncoder(76, new byte[] {'\n'}).encodeToString(whole) + "\n";
    }

    static boolean isClosed(byte[] file) {
        return ascii(file).stripLeading().startsWith("cloakroom-encrypted");
    }

    static byte[] open(byte[] file, char[] passphrase) {
        String text = ascii(file).strip();
        if (!text.lines().findFirst().orElseThrow().strip().equals(FIRST_LINE)) {
            throw new Failure(Main.WRONG_CALL, "The file was encrypted by a later release.");
        }
        try {
            byte[] whole = Base64.getMimeDecoder().decode(text.substring(FIRST_LINE.length()));
            return cipher(Cipher.DECRYPT_MODE, Arrays.copyOf(whole, SALT + NONCE), passphrase)
                    .doFinal(Arrays.copyOfRange(whole, SALT + NONCE, whole.length));
        } catch (GeneralSecurityException | IllegalArgumentException | java.security.ProviderException e) {
            throw new Failure(Main.WRONG_CALL, "The passphrase is wrong, or the file has been changed.");
        }
    }

    /** All of it is ASCII, so this drops only what a shell or an editor has added: a byte-order mark, or the zeros of UTF-16. */
    private static String ascii(byte[] file) {
        return new String(file, US_ASCII).replaceAll("[\0\uFFFD]", "");
    }

    private static Cipher cipher(int mode, byte[] start, char[] passphrase) throws GeneralSecurityException {
        byte[] key = SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256")
                .generateSecret(new PBEKeySpec(passphrase, Arrays.copyOf(start, SALT), ROUNDS, 256))
                .getEncoded();
        Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
        cipher.init(mode, new SecretKeySpec(key, "AES"), new GCMParameterSpec(128, start, SALT, NONCE));
        cipher.updateAAD(FIRST_LINE.getBytes(US_ASCII));
        return cipher;
    }
}
