package io.nodekeel.cli.webhook;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.common.collect.ImmutableList;
import com.google.common.primitives.Bytes;
import io.nodekeel.api.config.ConfigException;
import java.io.ByteArrayInputStream;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A certificate, followed by its issuers, and the private key that belongs to it. */
record ServingCertificate(ImmutableList<X509Certificate> chain, PrivateKey key) {
  private static final Pattern CERTIFICATE =
      Pattern.compile("-----BEGIN CERTIFICATE-----([^-]*)-----END");

  /** The header of an encrypted key has hyphens or another label, so it does not match. */
  private static final Pattern KEY =
      Pattern.compile("-----BEGIN (RSA |EC )?PRIVATE KEY-----([^-]*)-----END");

  private static final int SEQUENCE = 0x30;
  private static final int OCTET_STRING = 0x04;

  /**
   * Reads the text of two PEM files.
   *
   * @throws ConfigException that names the setting at fault, and quotes neither file
   */
  static ServingCertificate parse(String certificates, String key) {
    ImmutableList<X509Certificate> chain = parseChain(certificates);
    Matcher block = KEY.matcher(key);
    if (!block.find()) {
      throw new ConfigException(
          WebhookSettings.KEY_FILE.key() + " holds no unencrypted private key in PEM");
    }
    PublicKey publicKey = chain.get(0).getPublicKey();
    try {
      byte[] der = Base64.getMimeDecoder().decode(block.group(2));
      PrivateKey privateKey =
          KeyFactory.getInstance(publicKey.getAlgorithm())
              .generatePrivate(
                  new PKCS8EncodedKeySpec(block.group(1) == null ? der : toPkcs8(der, publicKey)));
      requirePair(privateKey, publicKey);
      return new ServingCertificate(chain, privateKey);
    } catch (GeneralSecurityException | IllegalArgumentException mayQuoteTheKey) {
      throw new ConfigException(
          WebhookSettings.KEY_FILE.key()
              + " is damaged, or is not the key of the first certificate in "
              + WebhookSettings.CERTIFICATE_FILE.key());
    }
  }

  X509Certificate leaf() {
    return chain.get(0);
  }

  @Override
  public String toString() {
    return "a certificate that expires at " + leaf().getNotAfter().toInstant();
  }

  private static ImmutableList<X509Certificate> parseChain(String pem) {
    String setting = WebhookSettings.CERTIFICATE_FILE.key();
    List<MatchResult> blocks = CERTIFICATE.matcher(pem).results().toList();
    if (blocks.isEmpty()) {
      throw new ConfigException(setting + " holds no certificate in PEM");
    }
    ImmutableList.Builder<X509Certificate> chain = ImmutableList.builder();
    try {
      for (MatchResult block : blocks) {
        byte[] der = Base64.getMimeDecoder().decode(block.group(1));
        chain.add(
            (X509Certificate)
                CertificateFactory.getInstance("X.509")
                    .generateCertificate(new ByteArrayInputStream(der)));
      }
    } catch (CertificateException | IllegalArgumentException e) {
      throw new ConfigException(setting + " holds a damaged certificate");
    }
    return chain.build();
  }

  private static void requirePair(PrivateKey privateKey, PublicKey publicKey)
      throws GeneralSecurityException {
    Signature signature =
        Signature.getInstance(
            switch (publicKey.getAlgorithm()) {
              case "RSA" -> "SHA256withRSA";
              case "EC" -> "SHA256withECDSA";
              default -> publicKey.getAlgorithm();
            });
    byte[] message = "pair".getBytes(US_ASCII);
    signature.initSign(privateKey);
    signature.update(message);
    byte[] signed = signature.sign();
    signature.initVerify(publicKey);
    signature.update(message);
    if (!signature.verify(signed)) {
      throw new GeneralSecurityException("the keys are no pair");
    }
  }

  /**
   * cert-manager writes PKCS #1 and SEC 1 keys by default, and the JDK reads only PKCS #8. That is
   * the same key behind a version and the algorithm's identifier, with which a public key begins.
   */
  private static byte[] toPkcs8(byte[] key, PublicKey publicKey) {
    byte[] info = publicKey.getEncoded();
    int start = 2 + (info[1] < 0 ? info[1] & 0x7f : 0);
    byte[] algorithm = Arrays.copyOfRange(info, start, start + 2 + info[start + 1]);
    byte[] versionZero = {2, 1, 0};
    return der(SEQUENCE, Bytes.concat(versionZero, algorithm, der(OCTET_STRING, key)));
  }

  private static byte[] der(int tag, byte[] content) {
    int size = content.length;
    byte[] length =
        size < 0x80
            ? new byte[] {(byte) size}
            : size < 0x100
                ? new byte[] {(byte) 0x81, (byte) size}
                : new byte[] {(byte) 0x82, (byte) (size >> 8), (byte) size};
    return Bytes.concat(new byte[] {(byte) tag}, length, content);
  }
}
