package io.nodekeel.cli.webhook;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.nodekeel.api.config.ConfigException;
import io.nodekeel.api.config.Setting;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.Principal;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.X509ExtendedKeyManager;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives each TLS handshake the latest good certificate from a pair of files. Thread-safe. */
final class ReloadingKeyManager extends X509ExtendedKeyManager {
  private static final Logger log = LoggerFactory.getLogger(ReloadingKeyManager.class);
  private static final int MAX_BYTES = 1 << 20;

  private final Path certificateFile;
  private final Path keyFile;
  private List<String> texts;
  private ServingCertificate current;
  private @Nullable String failure;

  /** The alias of {@link #current}. A handshake that began before a reload still has the last. */
  private int generation;

  private ServingCertificate previous;

  /** Throws {@link ConfigException} if the files cannot be used. */
  ReloadingKeyManager(Path certificateFile, Path keyFile) {
    this.certificateFile = certificateFile;
    this.keyFile = keyFile;
    texts = readFiles(certificateFile, keyFile);
    current = ServingCertificate.parse(texts.get(0), texts.get(1));
    previous = current;
  }

  /** Files that cannot be used, as in the middle of a renewal, leave the certificate as it is. */
  synchronized void reload() {
    try {
      List<String> latest = readFiles(certificateFile, keyFile);
      if (!latest.equals(texts)) {
        ServingCertificate renewed = ServingCertificate.parse(latest.get(0), latest.get(1));
        texts = latest;
        previous = current;
        current = renewed;
        generation++;
        log.info("The webhook now serves {}", renewed);
      }
      failure = null;
    } catch (ConfigException e) {
      if (!Objects.equals(failure, e.getMessage())) {
        log.warn("The webhook keeps {}: {}", current, e.getMessage());
      }
      failure = e.getMessage();
    }
  }

  /** Why a client would refuse the certificate now, if it would. */
  synchronized Optional<String> trouble(Instant now) {
    Instant from = current.leaf().getNotBefore().toInstant();
    Instant until = current.leaf().getNotAfter().toInstant();
    return now.isBefore(from) || now.isAfter(until)
        ? Optional.of("The webhook's certificate is valid only from " + from + " to " + until + ".")
        : Optional.empty();
  }

  @Override
  public synchronized @Nullable String chooseEngineServerAlias(
      String keyType, Principal @Nullable [] issuers, @Nullable SSLEngine engine) {
    return keyType.equals(current.key().getAlgorithm()) ? Integer.toString(generation) : null;
  }

  @Override
  public @Nullable String chooseServerAlias(
      String keyType, Principal @Nullable [] issuers, @Nullable Socket socket) {
    return chooseEngineServerAlias(keyType, issuers, null);
  }

  @Override
  public String @Nullable [] getServerAliases(String keyType, Principal @Nullable [] issuers) {
    String alias = chooseEngineServerAlias(keyType, issuers, null);
    return alias == null ? null : new String[] {alias};
  }

  @Override
  public X509Certificate[] getCertificateChain(String alias) {
    return named(alias).chain().toArray(X509Certificate[]::new);
  }

  @Override
  public PrivateKey getPrivateKey(String alias) {
    return named(alias).key();
  }

  @Override
  public @Nullable String chooseClientAlias(
      String[] keyTypes, Principal @Nullable [] issuers, @Nullable Socket socket) {
    return null;
  }

  @Override
  public String @Nullable [] getClientAliases(String keyType, Principal @Nullable [] issuers) {
    return null;
  }

  private synchronized ServingCertificate named(String alias) {
    return alias.equals(Integer.toString(generation)) ? current : previous;
  }

  private static List<String> readFiles(Path certificateFile, Path keyFile) {
    return List.of(
        read(certificateFile, WebhookSettings.CERTIFICATE_FILE),
        read(keyFile, WebhookSettings.KEY_FILE));
  }

  /** The path is not quoted, because a key may have been pasted in its place. */
  private static String read(Path file, Setting<Path> setting) {
    try (InputStream in = Files.newInputStream(file)) {
      return new String(in.readNBytes(MAX_BYTES), ISO_8859_1);
    } catch (IOException e) {
      throw new ConfigException(
          setting.key() + (Files.exists(file) ? " cannot be read" : " names no file"));
    }
  }
}
