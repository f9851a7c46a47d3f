package io.nodekeel.externalgrpc.internal.config;

import static io.nodekeel.externalgrpc.internal.config.BridgeSettings.CERTIFICATE_FILE;
import static io.nodekeel.externalgrpc.internal.config.BridgeSettings.CLIENT_CA_FILE;
import static io.nodekeel.externalgrpc.internal.config.BridgeSettings.KEY_FILE;
import static io.nodekeel.externalgrpc.internal.config.BridgeSettings.PLAINTEXT;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.grpc.InsecureServerCredentials;
import io.grpc.ServerCredentials;
import io.grpc.TlsServerCredentials;
import io.nodekeel.api.config.ConfigException;
import io.nodekeel.api.config.Setting;
import io.nodekeel.api.config.Settings;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.TrustManagerFactory;

/** Mutual TLS from PEM files. A fault in them fails the start, not the first handshake. */
public final class ServerTls {
  private static final int LARGEST_FILE = 1 << 20;

  private final Settings settings;

  private ServerTls(Settings settings) {
    this.settings = settings;
  }

  public static ServerCredentials credentials(Settings settings) {
    List<String> missing =
        Stream.of(CERTIFICATE_FILE, KEY_FILE, CLIENT_CA_FILE)
            .filter(file -> settings.find(file).isEmpty())
            .map(Setting::key)
            .toList();
    if (settings.get(PLAINTEXT)) {
      if (missing.size() < 3) {
        throw new ConfigException(
            "setting '" + PLAINTEXT.key() + "' contradicts the TLS files; keep one or the other");
      }
      return InsecureServerCredentials.create();
    }
    if (!missing.isEmpty()) {
      throw new ConfigException(
          "mutual TLS needs %s; to do without, set %s"
              .formatted(String.join(", ", missing), PLAINTEXT.key()));
    }
    try {
      return new ServerTls(settings).mutual();
    } catch (GeneralSecurityException | IOException e) {
      throw new ConfigException("TLS cannot be set up: " + e, e);
    }
  }

  private ServerCredentials mutual() throws GeneralSecurityException, IOException {
    List<Certificate> chain = certificates(CERTIFICATE_FILE);
    char[] noPassword = {};
    KeyStore own = emptyStore();
    own.setKeyEntry(
        "bridge", key(chain.get(0).getPublicKey()), noPassword, chain.toArray(Certificate[]::new));
    var keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    keys.init(own, noPassword);

    KeyStore authorities = emptyStore();
    for (Certificate authority : certificates(CLIENT_CA_FILE)) {
      authorities.setCertificateEntry("authority-" + authorities.size(), authority);
    }
    var trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    trust.init(authorities);

    return TlsServerCredentials.newBuilder()
        .keyManager(keys.getKeyManagers())
        .trustManager(trust.getTrustManagers())
        .clientAuth(TlsServerCredentials.ClientAuth.REQUIRE)
        .build();
  }

  private List<Certificate> certificates(Setting<Path> file) {
    List<Certificate> certificates = new ArrayList<>();
    try {
      for (byte[] der : blocks(file, "CERTIFICATE", "")) {
        certificates.add(
            CertificateFactory.getInstance("X.509")
                .generateCertificate(new ByteArrayInputStream(der)));
      }
    } catch (GeneralSecurityException | IllegalArgumentException e) {
      throw bad(file, "holds a damaged certificate");
    }
    return certificates;
  }

  /** No cause is passed on, since it might quote the key. */
  private PrivateKey key(PublicKey certified) {
    String hint = "; convert any other form of key with: openssl pkcs8 -topk8 -nocrypt";
    try {
      PrivateKey key =
          KeyFactory.getInstance(certified.getAlgorithm())
              .generatePrivate(
                  new PKCS8EncodedKeySpec(blocks(KEY_FILE, "PRIVATE KEY", hint).get(0)));
      Signature proof =
          Signature.getInstance(
              key.getAlgorithm().equals("EC") ? "SHA256withECDSA" : "SHA256withRSA");
      proof.initSign(key);
      byte[] signature = proof.sign();
      proof.initVerify(certified);
      if (!proof.verify(signature)) {
        throw bad(KEY_FILE, "is not the key of the first certificate in " + CERTIFICATE_FILE.key());
      }
      return key;
    } catch (GeneralSecurityException | IllegalArgumentException e) {
      throw bad(KEY_FILE, "is not a sound RSA or EC key of the certificate's kind");
    }
  }

  private List<byte[]> blocks(Setting<Path> file, String label, String hint) {
    String text;
    try (InputStream in = Files.newInputStream(settings.get(file))) {
      text = new String(in.readNBytes(LARGEST_FILE), ISO_8859_1);
    } catch (IOException e) {
      throw bad(file, "cannot be read (" + e.getClass().getSimpleName() + ")");
    }
    List<byte[]> blocks =
        Pattern.compile("-----BEGIN " + label + "-----([^-]*)-----END " + label + "-----")
            .matcher(text)
            .results()
            .map(block -> Base64.getMimeDecoder().decode(block.group(1)))
            .toList();
    if (blocks.isEmpty()) {
      throw bad(file, "has no ASCII block from BEGIN " + label + " to its END" + hint);
    }
    return blocks;
  }

  /** The value is not quoted: it may be the key itself, pasted in place of its path. */
  private static ConfigException bad(Setting<Path> file, String flaw) {
    return new ConfigException("setting '" + file.key() + "' names a file that " + flaw);
  }

  private static KeyStore emptyStore() throws GeneralSecurityException, IOException {
    KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
    store.load(null, null);
    return store;
  }
}
