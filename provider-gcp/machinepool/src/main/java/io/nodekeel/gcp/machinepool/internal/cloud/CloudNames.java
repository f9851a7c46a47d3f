package io.nodekeel.gcp.machinepool.internal.cloud;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.hash.Hashing;

/** Makes names that Compute accepts. */
public final class CloudNames {
  private CloudNames() {}

  /** From a Kubernetes name, which may be long, hold dots and start with a digit. */
  static String of(String name, int maxLength) {
    String lettered = (name.matches("[a-z].*") ? name : "n" + name).replace('.', '-');
    return CharMatcher.is('-').trimTrailingFrom(Ascii.truncate(lettered, maxLength, ""));
  }

  public static String hash(String text, int digits) {
    return Hashing.sha256().hashString(text, UTF_8).toString().substring(0, digits);
  }
}
