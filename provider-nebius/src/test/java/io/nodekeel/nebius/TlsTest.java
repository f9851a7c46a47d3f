package io.nodekeel.nebius;

import static io.nodekeel.nebius.Rig.errorOf;
import static io.nodekeel.nebius.Rig.h100;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Splitter;
import io.nodekeel.nebius.emulator.NebiusEmulator;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import javax.net.ssl.KeyManagerFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TlsTest {
  private static final String PASSWORD = "changeit";

  @TempDir private Path folder;

  @Test
  void isTheDefaultAndChecksTheCertificate() throws Exception {
    KeyStore keys = selfSigned();
    KeyManagerFactory managers =
        KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    managers.init(keys, PASSWORD.toCharArray());
    String certificate =
        Base64.getMimeEncoder().encodeToString(keys.getCertificate("server").getEncoded());
    Path authority =
        Files.writeString(
            folder.resolve("ca.pem"),
            "-----BEGIN CERTIFICATE-----\n" + certificate + "\n-----END CERTIFICATE-----\n");

    try (Rig rig =
        new Rig(clock -> NebiusEmulator.startWithTls(clock, managers.getKeyManagers()))) {
      rig.manage(h100("train"));
      rig.unset("plaintext");
      assertThat(errorOf(rig.connect()::nodeGroups).message()).contains("certification path");
      assertThat(rig.nebius.takeCalls()).isEmpty();

      rig.set("ca-file", authority);
      assertThat(rig.connect().nodeGroups()).hasSize(1);
    }
  }

  @Test
  void aFileWithoutCertificatesIsRefusedAtOnce() throws IOException {
    try (Rig rig = new Rig()) {
      rig.unset("plaintext");
      rig.set("ca-file", Files.writeString(folder.resolve("ca.pem"), "hello"));

      assertThatThrownBy(rig::connect)
          .hasMessageContaining("ca.pem: expected certificates in PEM form");
    }
  }

  private KeyStore selfSigned() throws Exception {
    Path store = folder.resolve("server.p12");
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
    command.addAll(
        Splitter.on(' ')
            .splitToList(
                "-genkeypair -alias server -keyalg EC -dname CN=emulator -ext san=ip:127.0.0.1"));
    command.addAll(List.of("-storepass", PASSWORD, "-keystore", store.toString()));
    Process keytool = new ProcessBuilder(command).redirectErrorStream(true).start();
    String output = new String(keytool.getInputStream().readAllBytes(), UTF_8);
    assertThat(keytool.waitFor()).as(output).isZero();
    return KeyStore.getInstance(store.toFile(), PASSWORD.toCharArray());
  }
}
