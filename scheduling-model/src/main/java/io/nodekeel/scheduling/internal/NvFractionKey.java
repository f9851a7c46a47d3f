package io.nodekeel.scheduling.internal;

import io.nodekeel.scheduling.constants.KaiAnnotations;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The parts of an annotation key {@code nvidia.com/container.NAME.gpu-memory.request} or {@code
 * .limit}.
 */
public record NvFractionKey(String container, boolean isLimit) {
  private static final Pattern KEY =
      Pattern.compile(
          Pattern.quote(KaiAnnotations.NV_FRACTIONS_PREFIX)
              + "(.+)(?:"
              + Pattern.quote(KaiAnnotations.NV_FRACTIONS_REQUEST_SUFFIX)
              + "|("
              + Pattern.quote(KaiAnnotations.NV_FRACTIONS_LIMIT_SUFFIX)
              + "))");

  public static Optional<NvFractionKey> parse(String key) {
    Matcher parts = KEY.matcher(key);
    return parts.matches()
        ? Optional.of(new NvFractionKey(parts.group(1), parts.group(2) != null))
        : Optional.empty();
  }
}
