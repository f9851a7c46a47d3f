package io.nodekeel.cli.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.Arrays;
import java.util.Base64;

/** A throwaway self-signed certificate for the webhook's Service and for 127.0.0.1. */
public record TestCertificate(X509Certificate certificate, PrivateKey key) {
  public static final String HOST = "nodekeel-machinepool.nodekeel.svc";
  private static final String PASSWORD = "throwaway";

  public static TestCertificate create(Path folder, String algorithm) throws Exception {
    Path file = folder.resolve(algorithm + ".p12");
    String options =
        "-J-XX:TieredStopAtLevel=1 -genkeypair -alias a -keyalg %s -dname CN=%1$s -ext san=dns:%s,ip:127.0.0.1 -startdate -1d -validity 30 -storepass %s -keystore"
            .formatted(algorithm, HOST, PASSWORD);
    ProcessBuilder keytool =
        new ProcessBuilder(Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
    keytool.command().addAll(Splitter.on(' ').splitToList(options));
    keytool.command().add(file.toString());
    Process process = keytool.redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
    KeyStore store = KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray());
    return new TestCertificate(
        (X509Certificate) store.getCertificate("a"),
        (PrivateKey) store.getKey("a", PASSWORD.toCharArray()));
  }

  public String certificatePem() throws GeneralSecurityException {
    return pem("CERTIFICATE", certificate.getEncoded());
  }

  /** In PKCS #8. */
  String keyPem() {
    return pem("PRIVATE KEY", key.getEncoded());
  }

  /** In PKCS #1 or SEC 1, as cert-manager writes it: what follows the header of PKCS #8. */
  String traditionalKeyPem() {
    byte[] pkcs8 = key.getEncoded();
    int algorithm = contentOf(pkcs8, 0) + 3;
    int octets = contentOf(pkcs8, algorithm) + pkcs8[algorithm + 1];
    return pem(
        key.getAlgorithm() + " PRIVATE KEY",
        Arrays.copyOfRange(pkcs8, contentOf(pkcs8, octets), pkcs8.length));
  }

  /** Writes the files of a Secret of type {@code kubernetes.io/tls}. */
  public void writeTo(Path folder) throws GeneralSecurityException, IOException {
    Files.writeString(folder.resolve("tls.crt"), certificatePem());
    Files.writeString(folder.resolve("tls.key"), traditionalKeyPem());
  }

  private static int contentOf(byte[] der, int tag) {
    return tag + 2 + (der[tag + 1] < 0 ? der[tag + 1] & 0x7f : 0);
  }

  static String pem(String label, byte[] der) {
    return "-----BEGIN %1$s-----\n%2$s\n-----END %1$s-----\n"
        .formatted(label, Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(der));
  }
}
