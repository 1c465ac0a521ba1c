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
 * Encrypts and decrypts text with a passphrase, using the JDK's AES-256-GCM and PBKDF2. Users keep the encrypted files,
 * so the format must not change: a header line, followed by the salt, the nonce and the ciphertext in Base64.
 */
final class PassphraseCipher {
    private static final String HEADER = "cloakroom-encrypted 1";
    private static final int SALT_BYTES = 16;
    private static final int NONCE_BYTES = 12;
    private static final int PBKDF2_ITERATIONS = 600_000;

    private PassphraseCipher() {}

    static String encrypt(byte[] plaintext, char[] passphrase) throws GeneralSecurityException {
        byte[] saltAndNonce = new byte[SALT_BYTES + NONCE_BYTES];
        new SecureRandom().nextBytes(saltAndNonce);
        byte[] ciphertext =
                cipher(Cipher.ENCRYPT_MODE, saltAndNonce, passphrase).doFinal(plaintext);
        byte[] body = ByteBuffer.allocate(saltAndNonce.length + ciphertext.length)
                .put(saltAndNonce)
                .put(ciphertext)
                .array();
        return HEADER + "\n" + Base64.getMimeEncoder(76, new byte[] {'\n'}).encodeToString(body) + "\n";
    }

    static boolean isEncrypted(byte[] file) {
        return ascii(file).stripLeading().startsWith("cloakroom-encrypted");
    }

    static byte[] decrypt(byte[] file, char[] passphrase) {
        String text = ascii(file).strip();
        if (!text.lines().findFirst().orElseThrow().strip().equals(HEADER)) {
            throw new CommandException(Main.EXIT_USAGE, "The file was encrypted by a later release.");
        }
        try {
            byte[] body = Base64.getMimeDecoder().decode(text.substring(HEADER.length()));
            return cipher(Cipher.DECRYPT_MODE, Arrays.copyOf(body, SALT_BYTES + NONCE_BYTES), passphrase)
                    .doFinal(Arrays.copyOfRange(body, SALT_BYTES + NONCE_BYTES, body.length));
        } catch (GeneralSecurityException | IllegalArgumentException | java.security.ProviderException e) {
            throw new CommandException(Main.EXIT_USAGE, "The passphrase is wrong, or the file has been changed.");
        }
    }

    /**
     * Decodes the file as ASCII. A valid file is all ASCII, so this removes only what a shell or an editor has added: a
     * byte-order mark, or the zero bytes of UTF-16.
     */
    private static String ascii(byte[] file) {
        return new String(file, US_ASCII).replaceAll("[\0\uFFFD]", "");
    }

    private static Cipher cipher(int mode, byte[] saltAndNonce, char[] passphrase) throws GeneralSecurityException {
        byte[] key = SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256")
                .generateSecret(
                        new PBEKeySpec(passphrase, Arrays.copyOf(saltAndNonce, SALT_BYTES), PBKDF2_ITERATIONS, 256))
                .getEncoded();
        Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
        cipher.init(
                mode, new SecretKeySpec(key, "AES"), new GCMParameterSpec(128, saltAndNonce, SALT_BYTES, NONCE_BYTES));
        cipher.updateAAD(HEADER.getBytes(US_ASCII));
        return cipher;
    }
}
