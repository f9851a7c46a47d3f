package io.nodekeel.testkit.controlplane;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.HexFormat;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** A throwaway certificate for 127.0.0.1 and an administrator's token, as files and in memory. */
final class Credentials {
  static final String CERTIFICATE_FILE = "tls.crt";
  static final String PRIVATE_KEY_FILE = "tls.key";
  static final String TOKEN_FILE = "tokens.csv";

  private static final String ALIAS = "loopback";

  /** Not a secret: the same key lies beside the store in plain text, in a private directory. */
  private static final String STORE_PASSWORD = "throwaway";

  private final String certificatePem;
  private final String adminToken;
  private final SSLContext sslContext;

  private Credentials(String certificatePem, String adminToken, SSLContext sslContext) {
    this.certificatePem = certificatePem;
    this.adminToken = adminToken;
    this.sslContext = sslContext;
  }

  static Credentials createIn(Path directory)
      throws IOException, GeneralSecurityException, InterruptedException {
    KeyStore store = selfSignedKeyStore(directory.resolve("tls.p12"));
    String certificate = pem("CERTIFICATE", store.getCertificate(ALIAS).getEncoded());
    String key = pem("PRIVATE KEY", store.getKey(ALIAS, STORE_PASSWORD.toCharArray()).getEncoded());
    byte[] secret = new byte[24];
    new SecureRandom().nextBytes(secret);
    String token = HexFormat.of().formatHex(secret);

    Files.writeString(directory.resolve(CERTIFICATE_FILE), certificate);
    Files.writeString(directory.resolve(PRIVATE_KEY_FILE), key);
    Files.writeString(directory.resolve(TOKEN_FILE), token + ",admin,1,\"system:masters\"\n");
    return new Credentials(certificate, token, sslContextOf(store));
  }

  String certificatePem() {
    return certificatePem;
  }

  String adminToken() {
    return adminToken;
  }

  SSLContext sslContext() {
    return sslContext;
  }

  String kubeconfig(URI server, String token) {
    return """
        apiVersion: v1
        kind: Config
        current-context: test
        contexts:
        - name: test
          context: {cluster: test, user: test, namespace: default}
        clusters:
        - name: test
          cluster:
            server: %s
            certificate-authority-data: %s
        users:
        - name: test
          user:
            token: '%s'
        """
        .formatted(
            server,
            Base64.getEncoder().encodeToString(certificatePem.getBytes(US_ASCII)),
            token.replace("'", "''"));
  }

  /** The JDK has no public API that signs a certificate, but every JDK has keytool. */
  private static KeyStore selfSignedKeyStore(Path file)
      throws IOException, GeneralSecurityException, InterruptedException {
    Process keytool =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
                "-J-XX:TieredStopAtLevel=1",
                "-J-XX:+UseSerialGC",
                "-genkeypair",
                "-alias",
                ALIAS,
                "-keyalg",
                "EC",
                "-groupname",
                "secp256r1",
                "-dname",
                "CN=localhost",
                "-ext",
                "san=ip:127.0.0.1,dns:localhost",
                "-ext",
                "bc=ca:true",
                "-startdate",
                "-1d",
                "-validity",
                "30",
                "-storetype",
                "PKCS12",
                "-keystore",
                file.toString(),
                "-storepass",
                STORE_PASSWORD)
            .redirectErrorStream(true)
            .start();
    String output = new String(keytool.getInputStream().readAllBytes(), UTF_8);
    if (keytool.waitFor() != 0) {
      throw new ControlPlaneException("keytool could not make a certificate: " + output);
    }
    KeyStore store = KeyStore.getInstance("PKCS12");
    try (InputStream in = Files.newInputStream(file)) {
      store.load(in, STORE_PASSWORD.toCharArray());
    }
    return store;
  }

  private static SSLContext sslContextOf(KeyStore store) throws GeneralSecurityException {
    var keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    keys.init(store, STORE_PASSWORD.toCharArray());
    var trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    trust.init(store);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
    return context;
  }

  private static String pem(String label, byte[] der) {
    String body = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(der);
    return "-----BEGIN " + label + "-----\n" + body + "\n-----END " + label + "-----\n";
  }
}
