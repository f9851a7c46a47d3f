package io.nodekeel.kubernetes.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.hash.Hashing;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.nodekeel.api.provider.StateStore;
import io.nodekeel.kubernetes.internal.api.ApiServer;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.HttpURLConnection;
import java.util.HexFormat;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * A state store in one ConfigMap, so that a role can name it. The API server does the
 * compare-and-set.
 */
public final class ConfigMapStore implements StateStore {
  private static final String FORMAT_ANNOTATION = "nodekeel.io/format-version";
  private static final String FORMAT = "1";
  private static final int MOST_ATTEMPTS = 10;
  private static final int LONGEST_KEY = 253;
  private static final CharMatcher PLAIN =
      CharMatcher.inRange('a', 'z')
          .or(CharMatcher.inRange('A', 'Z'))
          .or(CharMatcher.inRange('0', '9'))
          .or(CharMatcher.anyOf("-."));

  private final KubernetesClient client;
  private final String namespace;
  private final String name;

  /** Our own writers take turns, since they would only undo each other's versions. */
  private final ReentrantLock writing = new ReentrantLock(true);

  public ConfigMapStore(KubernetesClient client, String namespace, String name) {
    this.client = client;
    this.namespace = namespace;
    this.name = name;
  }

  @Override
  public Optional<String> read(String key) throws IOException {
    try {
      return Optional.ofNullable(fetch()).map(map -> map.getData().get(encode(key)));
    } catch (KubernetesClientException e) {
      throw failure("read", e);
    }
  }

  @Override
  public boolean compareAndSet(String key, @Nullable String expected, @Nullable String replacement)
      throws IOException {
    try {
      writing.lockInterruptibly();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("interrupted while waiting to write " + this);
    }
    try {
      return swap(encode(key), expected, replacement);
    } finally {
      writing.unlock();
    }
  }

  private boolean swap(String key, @Nullable String expected, @Nullable String replacement)
      throws IOException {
    for (int attempt = 1; ; attempt++) {
      try {
        ConfigMap current = fetch();
        String stored = current == null ? null : current.getData().get(key);
        if (!Objects.equals(stored, expected)) {
          // The client repeats a write whose reply was lost, and then conflicts with itself.
          return attempt > 1 && Objects.equals(stored, replacement);
        }
        if (!Objects.equals(stored, replacement)) {
          write(current, key, replacement);
        }
        return true;
      } catch (KubernetesClientException e) {
        if (e.getCode() != HttpURLConnection.HTTP_CONFLICT || attempt == MOST_ATTEMPTS) {
          throw failure("written", e);
        }
      }
    }
  }

  private void write(@Nullable ConfigMap current, String key, @Nullable String text) {
    ConfigMapBuilder next = current == null ? ConfigMaps.named(namespace, name) : current.edit();
    next.editMetadata().addToAnnotations(FORMAT_ANNOTATION, FORMAT).endMetadata();
    ConfigMap changed =
        (text == null ? next.removeFromData(key) : next.addToData(key, text)).build();
    if (current == null) {
      client.resource(changed).create();
    } else {
      client.resource(changed).lockResourceVersion().update();
    }
  }

  private @Nullable ConfigMap fetch() throws IOException {
    ConfigMap map = client.configMaps().inNamespace(namespace).withName(name).get();
    String format =
        map == null
            ? FORMAT
            : map.getMetadata().getAnnotations().getOrDefault(FORMAT_ANNOTATION, FORMAT);
    if (!format.equals(FORMAT)) {
      throw new IOException(
          this
              + " is in format "
              + format
              + ", not "
              + FORMAT
              + "; run the newer release that wrote it");
    }
    return map;
  }

  /** Other bytes become {@code _XX}; a key that is then too long ends in a hash of the whole. */
  static String encode(String key) {
    StringBuilder encoded = new StringBuilder();
    for (byte each : key.getBytes(UTF_8)) {
      boolean plain = PLAIN.matches((char) each) && !(each == '.' && encoded.isEmpty());
      encoded.append(plain ? String.valueOf((char) each) : "_" + HexFormat.of().toHexDigits(each));
    }
    if (encoded.length() <= LONGEST_KEY && !encoded.isEmpty()) {
      return encoded.toString();
    }
    String hash = "__" + Hashing.sha256().hashString(key, UTF_8);
    return Ascii.truncate(encoded, LONGEST_KEY - hash.length(), "") + hash;
  }

  private IOException failure(String verb, KubernetesClientException cause) {
    return new IOException(
        this + " could not be " + verb + ": " + ApiServer.describe(cause), cause);
  }

  @Override
  public String toString() {
    return "ConfigMap " + namespace + "/" + name;
  }
}
