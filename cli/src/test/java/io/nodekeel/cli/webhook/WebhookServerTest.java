package io.nodekeel.cli.webhook;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nodekeel.api.config.ConfigException;
import io.nodekeel.api.config.Settings;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class WebhookServerTest {
  private static final String EMPTY_GANG =
      """
      {"request": {"uid": "1", "operation": "CREATE", "kind": {"group": "scheduling.run.ai", "version": "v2alpha2", "kind": "PodGroup"},
        "object": {"apiVersion": "scheduling.run.ai/v2alpha2", "kind": "PodGroup", "spec": {"minMember": 0}}}}""";

  private Path folder;
  private TestCertificate ec;
  private TestCertificate rsa;
  private WebhookServer server;

  @BeforeAll
  void start(@TempDir Path temporary) throws Exception {
    folder = temporary;
    ec = TestCertificate.create(folder, "EC");
    rsa = TestCertificate.create(folder, "RSA");
    ec.writeTo(folder);
    server =
        WebhookServer.start(
            Settings.of(
                Map.of(
                    "webhook",
                    Map.of(
                        "address",
                        "127.0.0.1:0",
                        "certificate-file",
                        folder.resolve("tls.crt").toString(),
                        "key-file",
                        folder.resolve("tls.key").toString(),
                        "allow-zero-minimums",
                        true))));
  }

  @AfterAll
  void stop() {
    server.close();
  }

  @Test
  void aRenewedCertificateIsServedOnceBothFilesAreThere() throws Exception {
    assertThat(servedCertificate()).isEqualTo(ec.certificate());

    Files.writeString(folder.resolve("tls.crt"), rsa.certificatePem());
    server.reloadCertificate();
    assertThat(servedCertificate()).as("with the old key").isEqualTo(ec.certificate());
    Files.delete(folder.resolve("tls.key"));
    server.reloadCertificate();
    assertThat(servedCertificate()).as("without a key").isEqualTo(ec.certificate());

    rsa.writeTo(folder);
    server.reloadCertificate();
    assertThat(servedCertificate()).isEqualTo(rsa.certificate());
  }

  @Test
  void aCertificateOutsideItsValidityIsATrouble() {
    Instant from = ec.certificate().getNotBefore().toInstant();

    assertThat(server.trouble(from.plus(Duration.ofDays(2)))).isEmpty();
    assertThat(server.trouble(from.plus(Duration.ofDays(31))))
        .get()
        .asString()
        .contains("valid only from");
    assertThat(server.trouble(from.minusSeconds(1))).isPresent();
  }

  @Test
  void keysAreReadInEachCommonFormatAndChainsAreKept() throws Exception {
    for (TestCertificate pair : List.of(ec, rsa)) {
      String chain = "\uFEFFsubject=a\n" + pair.certificatePem() + rsa.certificatePem();
      for (String key :
          List.of(
              pair.keyPem(),
              pair.traditionalKeyPem(),
              (chain + pair.keyPem()).replace("\n", "\r\n"))) {
        ServingCertificate read = ServingCertificate.parse(chain, key);

        assertThat(read.key()).isEqualTo(pair.key());
        assertThat(read.chain()).containsExactly(pair.certificate(), rsa.certificate());
      }
    }
  }

  @Test
  void aFileThatCannotBeUsedIsNamedAndNotQuoted() throws Exception {
    String certificate = ec.certificatePem();
    String mismatch =
        "webhook.key-file is damaged, or is not the key of the first certificate in webhook.certificate-file";
    byte[] otherKey =
        KeyPairGenerator.getInstance("EC").generateKeyPair().getPrivate().getEncoded();

    assertRefused(ec.keyPem(), ec.keyPem(), "webhook.certificate-file holds no certificate in PEM");
    assertRefused(
        certificate.replaceFirst("\n.*\n", "\n"),
        ec.keyPem(),
        "webhook.certificate-file holds a damaged certificate");
    assertRefused(
        certificate,
        ec.keyPem().replace("PRIVATE", "ENCRYPTED PRIVATE"),
        "webhook.key-file holds no unencrypted private key in PEM");
    assertRefused(certificate, rsa.traditionalKeyPem(), mismatch);
    assertRefused(certificate, TestCertificate.pem("PRIVATE KEY", otherKey), mismatch);
  }

  @Test
  void theSettingForZeroMinimumsReachesTheRules() throws Exception {
    assertThat(post("/validate-kai", EMPTY_GANG).body()).contains("\"allowed\":true");
    assertThat(post("/validate-kai", EMPTY_GANG.replace(": 0", ": -1")).body())
        .contains("\"allowed\":false");
  }

  @ParameterizedTest
  @CsvSource({
    "/validate-pools, '{\"SECRET', 400",
    "/validate-kai, '{\"SECRET', 400",
    "/validate-kai, '', 400",
    "/validate-kai, null, 400",
    "/validate, {}, 404"
  })
  void whatIsNoReviewGetsAnErrorThatDoesNotQuoteIt(String path, String body, int status)
      throws Exception {
    HttpResponse<String> response = post(path, body);

    assertThat(response.statusCode()).isEqualTo(status);
    assertThat(response.body()).isNotEmpty().doesNotContain("SECRET");
  }

  @Test
  void otherMethodsAndHugeBodiesAreRefused() throws Exception {
    assertThat(send("GET", "/validate-kai", "").statusCode()).isEqualTo(405);
    assertThat(send("HEAD", "/validate-kai", "").statusCode()).isEqualTo(405);
    assertThat(post("/validate-kai", " ".repeat((7 << 20) + 1)).statusCode()).isEqualTo(413);
  }

  private static void assertRefused(String certificate, String key, String message) {
    assertThatThrownBy(() -> ServingCertificate.parse(certificate, key))
        .isInstanceOf(ConfigException.class)
        .hasMessage(message)
        .hasNoCause();
  }

  private Object servedCertificate() throws Exception {
    return post("/validate-kai", EMPTY_GANG).sslSession().orElseThrow().getPeerCertificates()[0];
  }

  private HttpResponse<String> post(String path, String body) throws Exception {
    return send("POST", path, body);
  }

  /** Each request has a connection and a TLS session of its own. */
  private HttpResponse<String> send(String method, String path, String body) throws Exception {
    KeyStore trusted = KeyStore.getInstance("PKCS12");
    trusted.load(null, null);
    trusted.setCertificateEntry("ec", ec.certificate());
    trusted.setCertificateEntry("rsa", rsa.certificate());
    TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(trusted);
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(null, trust.getTrustManagers(), null);
    return HttpClient.newBuilder()
        .sslContext(tls)
        .build()
        .send(
            HttpRequest.newBuilder(URI.create("https://127.0.0.1:" + server.port() + path))
                .method(method, HttpRequest.BodyPublishers.ofString(body))
                .build(),
            HttpResponse.BodyHandlers.ofString());
  }
}
