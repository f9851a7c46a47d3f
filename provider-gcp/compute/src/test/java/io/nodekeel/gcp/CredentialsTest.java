package io.nodekeel.gcp;

import static com.google.common.base.Strings.nullToEmpty;
import static io.nodekeel.api.provider.CloudError.Kind.DENIED;
import static io.nodekeel.gcp.Rig.assertFails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.nodekeel.api.config.ConfigException;
import io.nodekeel.api.provider.CloudProvider;
import io.nodekeel.gcp.emulator.ComputeEmulator;
import io.nodekeel.gcp.emulator.GroupDefinition;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.NoSuchAlgorithmException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CredentialsTest {
  private static final KeyPair KEYS = newKeys();

  @AutoClose private final Rig rig = new Rig();
  @TempDir private Path folder;
  private String key;

  @BeforeEach
  void authorize() {
    rig.add(GroupDefinition.zonal("l4", "g2-standard-8"), 0, 1);
    key = rig.compute.authorize(KEYS);
    rig.settings.put("credentials-file", folder.resolve("key.json").toString());
    rig.settings.remove("access-token");
  }

  @Test
  void aKeyFileSignsInHoweverItWasSaved() throws Exception {
    Files.writeString(folder.resolve("key.json"), "\uFEFF" + key.replace("\n", "\r\n"));

    assertThat(rig.connect().nodeGroups()).hasSize(1);
  }

  @Test
  void anUnknownKeyIsDenied() throws Exception {
    Files.writeString(folder.resolve("key.json"), key);
    try (ComputeEmulator other = ComputeEmulator.start(rig.clock)) {
      rig.settings.put("endpoint", other.endpoint());

      assertFails(DENIED, "credentials were refused", () -> rig.connect().nodeGroups());
    }
  }

  @ParameterizedTest
  @CsvSource({
    "service_account, external_account, not service_account",
    "client_email, email, lacks the text 'client_email'",
    "BEGIN PRIVATE, BEGIN RSA PRIVATE, PKCS#8",
    "'}', '', key.json:9: a key must be one JSON object"
  })
  void aBadKeyFileIsNamedAndNotQuoted(String from, String to, String words) throws IOException {
    Files.writeString(folder.resolve("key.json"), key.replace(from, to));

    assertThatThrownBy(rig::connect)
        .isInstanceOf(ConfigException.class)
        .hasMessageContainingAll("key.json", words)
        .hasMessageNotContaining("MII")
        .hasNoCause();
  }

  @Test
  void aMissingKeyFileIsNamed() {
    assertThatThrownBy(rig::connect).hasMessageEndingWith("key.json: there is no such file");
  }

  /** The build sets the variable. With it, Google's library looks nowhere else. */
  @Test
  void applicationDefaultCredentialsAreReadAtTheFirstCall() throws Exception {
    String variable = nullToEmpty(System.getenv("GOOGLE_APPLICATION_CREDENTIALS"));
    assumeTrue(variable.endsWith("emulator-key.json"), "needs the environment that Maven sets");
    Path file = Path.of(variable);
    Files.deleteIfExists(file);
    rig.settings.remove("credentials-file");
    CloudProvider provider = rig.connect();
    assertFails(DENIED, "GOOGLE_APPLICATION_CREDENTIALS", provider::nodeGroups);

    Files.writeString(file, key);

    assertThat(provider.nodeGroups()).hasSize(1);
  }

  private static KeyPair newKeys() {
    try {
      KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
      generator.initialize(2048);
      return generator.generateKeyPair();
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError(e);
    }
  }
}
