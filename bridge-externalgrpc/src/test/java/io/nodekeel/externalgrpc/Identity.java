package io.nodekeel.externalgrpc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Base64;
import java.util.List;

/** A throwaway self-signed certificate for 127.0.0.1, and its key, as PEM files. */
record Identity(Path certificate, Path key) {
  private static final String PASSWORD = "throwaway";

  static Identity create(Path directory, String name, String algorithm) throws Exception {
    Path file = directory.resolve(name + ".p12");
    ProcessBuilder keytool =
        new ProcessBuilder(Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
    keytool.command().addAll(List.of("-J-XX:TieredStopAtLevel=1", "-genkeypair", "-alias", name));
    keytool.command().addAll(List.of("-keyalg", algorithm, "-dname", "CN=" + name));
    keytool.command().addAll(List.of("-ext", "san=ip:127.0.0.1", "-startdate", "-1d"));
    keytool.command().addAll(List.of("-keystore", file.toString(), "-storepass", PASSWORD));
    Process process = keytool.redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
    KeyStore store = KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray());
    return new Identity(
        Files.writeString(
            directory.resolve(name + ".crt"),
            pem("CERTIFICATE", store.getCertificate(name).getEncoded())),
        Files.writeString(
            directory.resolve(name + ".key"),
            pem("PRIVATE KEY", store.getKey(name, PASSWORD.toCharArray()).getEncoded())));
  }

  private static String pem(String label, byte[] der) {
    return String.join(
        "\r\n",
        "-----BEGIN " + label + "-----",
        Base64.getMimeEncoder().encodeToString(der),
        "-----END " + label + "-----");
  }
}
