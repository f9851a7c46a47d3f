package io.nodekeel.kubernetes.internal.cel;

import org.jspecify.annotations.Nullable;

/**
 * Whether a selector matches a device.
 *
 * @param failure why that could not be worked out; it then does not match
 */
public record Verdict(boolean matches, @Nullable String failure) {

  private static final Verdict YES = new Verdict(true, null);
  private static final Verdict NO = new Verdict(false, null);

  public static Verdict of(boolean matches) {
    return matches ? YES : NO;
  }

  public static Verdict failed(String cause) {
    return new Verdict(false, cause);
  }
}
