package io.nodekeel.nebius;

import static io.nodekeel.nebius.Rig.errorOf;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.nodekeel.api.config.ConfigException;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudError.Kind;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.CloudProvider;
import io.nodekeel.nebius.emulator.CallFault;
import io.nodekeel.nebius.emulator.Method;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.time.Duration;
import java.util.Arrays;
import java.util.Base64;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CredentialsTest {
  private static final KeyPair KEYS = newKeys();

  @AutoClose private final Rig rig = new Rig();
  @AutoClose private final Log log = new Log();
  @TempDir private Path folder;
  private String credentials;

  @BeforeEach
  void setUp() {
    rig.unset("iam-token");
    rig.set("cache-time", "0s");
    credentials = rig.nebius.authorize(KEYS);
  }

  @AfterEach
  void noSecretIsLogged() {
    assertThat(log.text()).doesNotContain(rig.nebius.issuedTokens()).doesNotContain("eyJ", "MII");
  }

  @Test
  void exchangesOnceAndAgainAtNineTenthsOfTheLifetime() throws Exception {
    CloudProvider provider = withFile("credentials-file", credentials);

    assertThat(exchangesIn(provider, Duration.ZERO)).isOne();
    assertThat(exchangesIn(provider, ofMinutes(647))).isZero();
    assertThat(exchangesIn(provider, ofMinutes(1))).isOne();
  }

  @Test
  void goesOnWithTheOldTokenWhileExchangesFailAndBacksOff() throws Exception {
    CloudProvider provider = withFile("credentials-file", credentials);
    provider.nodeGroups();
    rig.nebius.inject(CallFault.UNAVAILABLE, 99, Method.EXCHANGE_TOKEN);

    assertThat(exchangesIn(provider, ofHours(11))).isOne();
    assertThat(exchangesIn(provider, ofSeconds(1))).isOne();
    assertThat(exchangesIn(provider, ofSeconds(1))).isZero();
    assertThat(exchangesIn(provider, Duration.ofMillis(500))).isOne();

    rig.clock.advance(ofHours(1));
    assertThat(errorOf(provider::nodeGroups).message()).contains("no token for serviceaccount-");
  }

  @Test
  void aRevokedTokenIsReplacedWithinTheCall() throws Exception {
    CloudProvider provider = withFile("credentials-file", credentials);
    provider.nodeGroups();
    rig.nebius.revokeTokens();

    assertThat(exchangesIn(provider, ofSeconds(1))).isOne();
  }

  @Test
  void aKeyThatIsNotAuthorizedIsDeniedWithoutQuotingTheJwt() throws Exception {
    CloudProvider provider = withFile("credentials-file", credentials);
    rig.nebius.authorize(newKeys());

    CloudError error = errorOf(provider::nodeGroups);

    assertThat(error.kind()).isEqualTo(Kind.DENIED);
    assertThat(error.message()).contains("the signature of [secret] is wrong");
  }

  @Test
  void readsAPkcs1KeyInAFileSavedOnWindows() throws Exception {
    byte[] pkcs8 = KEYS.getPrivate().getEncoded();
    String body =
        Base64.getMimeEncoder().encodeToString(Arrays.copyOfRange(pkcs8, 26, pkcs8.length));
    JsonObject file = JsonParser.parseString(credentials).getAsJsonObject();
    file.getAsJsonObject("subject-credentials")
        .addProperty(
            "private-key",
            "-----BEGIN RSA PRIVATE KEY-----\r\n" + body + "\r\n-----END RSA PRIVATE KEY-----");

    assertThat(exchangesIn(withFile("credentials-file", "\uFEFF" + file + "\r\n"), Duration.ZERO))
        .isOne();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "RS256 | ES256 | must be RS256",
        "\"JWT\" | \"OIDC\" | must be JWT",
        "\"kid\" | \"key\" | subject-credentials.kid' must be given",
        "\"sub\": \" | \"sub\": \"x | must name the same service account",
        "BEGIN PRIVATE | BEGIN ENCRYPTED PRIVATE | an unencrypted RSA key",
        "MII | AAA | an unencrypted RSA key",
        "subject-credentials | credentials | there is no object 'subject-credentials'",
        "\"alg\": | \"alg\" | not valid JSON"
      })
  void explainsABadCredentialsFile(String from, String to, String message) {
    assertThatThrownBy(() -> withFile("credentials-file", credentials.replace(from, to)))
        .isInstanceOf(ConfigException.class)
        .hasMessageContainingAll(folder.toString(), message)
        .hasMessageNotContaining("MII")
        .hasNoCause();
  }

  @Test
  void aTokenFileIsReadAgainWhenItsTokenIsRefused() throws Exception {
    CloudProvider provider = withFile("token-file", rig.nebius.issueToken() + "\n");
    rig.nebius.revokeTokens();
    assertThat(errorOf(provider::nodeGroups).kind()).isEqualTo(Kind.DENIED);

    Files.writeString(folder.resolve("secret"), rig.nebius.issueToken());

    assertThat(provider.nodeGroups()).isEmpty();
  }

  @Test
  void aTokenFileIsReadEveryFiveMinutesAndMayBeCaughtEmpty() throws Exception {
    CloudProvider provider = withFile("token-file", rig.nebius.issueToken());
    Files.writeString(folder.resolve("secret"), "");
    rig.clock.advance(ofMinutes(4));
    provider.nodeGroups();
    assertThat(log.text()).isEmpty();

    rig.clock.advance(ofMinutes(1));
    provider.nodeGroups();

    assertThat(log.text()).contains("Keeping the last token", "the token is empty");
  }

  @Test
  void aMissingFileIsNamed() {
    rig.set("token-file", folder.resolve("absent"));

    assertThatThrownBy(rig::connect).hasMessageEndingWith("absent: there is no such file");
  }

  private CloudProvider withFile(String key, String text) throws IOException {
    rig.set(key, Files.writeString(folder.resolve("secret"), text));
    return rig.connect();
  }

  private int exchangesIn(CloudProvider provider, Duration later) throws CloudException {
    rig.nebius.takeCalls();
    rig.clock.advance(later);
    provider.nodeGroups();
    return rig.takeCalls(Method.EXCHANGE_TOKEN).size();
  }

  static KeyPair newKeys() {
    try {
      KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
      generator.initialize(2048);
      return generator.generateKeyPair();
    } catch (GeneralSecurityException e) {
      throw new AssertionError(e);
    }
  }
}
