package dev.cloakroom.server.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.PublicKey;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.sshd.common.NamedResource;
import org.apache.sshd.common.config.keys.PublicKeyEntry;
import org.apache.sshd.common.config.keys.PublicKeyEntryResolver;
import org.apache.sshd.common.config.keys.loader.ssh2.Ssh2PublicKeyEntryDecoder;
import org.apache.sshd.common.util.security.SecurityUtils;

/** Reads the SSH keys in the files that settings name. */
final class SshKeyReader {
    private SshKeyReader() {}

    /** Reads OpenSSH's format, with a key on each line, or the one of RFC 4716 that PuTTY saves. */
    static List<PublicKey> publicKeys(YamlValue file) {
        List<String> lines = file.asFileContent()
                .lines()
                .map(String::strip)
                .filter(line -> !line.isEmpty() && !line.startsWith("#"))
                .toList();
        List<PublicKey> keys = new ArrayList<>();
        try {
            if (lines.get(0).startsWith("---- BEGIN SSH2 PUBLIC")) {
                return List.of(requireNonNull(
                        Ssh2PublicKeyEntryDecoder.INSTANCE.readPublicKey(null, NamedResource.ofName("key"), lines)));
            }
            for (String line : lines) {
                keys.add(PublicKeyEntry.parsePublicKeyEntry(line.replace('\t', ' '))
                        .resolvePublicKey(null, Map.of(), PublicKeyEntryResolver.FAILING));
            }
            return keys;
        } catch (IOException | GeneralSecurityException | RuntimeException e) {
            throw file.error(
                    "must be a file of SSH public keys, such as id_ed25519.pub. Each line starts with the key's type, and has no options");
        }
    }

    static KeyPair hostKey(YamlValue file) {
        byte[] text = file.asFileContent().getBytes(UTF_8);
        try {
            return SecurityUtils.loadKeyPairIdentities(
                            null, NamedResource.ofName("key"), new ByteArrayInputStream(text), null)
                    .iterator()
                    .next();
        } catch (IOException | GeneralSecurityException | RuntimeException e) {
            throw file.error(
                    "must be an SSH private key without a passphrase. Make one with ssh-keygen -t ed25519 -N \"\"");
        }
    }
}
