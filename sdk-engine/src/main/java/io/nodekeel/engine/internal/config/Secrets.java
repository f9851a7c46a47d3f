package io.nodekeel.engine.internal.config;

import io.nodekeel.api.config.Setting;
import io.nodekeel.api.config.Settings;
import java.util.List;
import java.util.function.UnaryOperator;

/** Keeps a plug-in's secrets out of messages, in case one of its exceptions quotes them. */
final class Secrets {
  /** Shorter values would blank out ordinary words. */
  private static final int SHORTEST_SECRET = 6;

  private Secrets() {}

  static UnaryOperator<String> redactor(List<Setting<?>> declared, Settings values) {
    List<String> secrets =
        declared.stream()
            .filter(Setting::isSecret)
            .flatMap(setting -> values.find(setting).stream())
            .map(String::valueOf)
            .filter(secret -> secret.length() >= SHORTEST_SECRET)
            .toList();
    return text ->
        secrets.stream().reduce(text, (cleaned, secret) -> cleaned.replace(secret, "[secret]"));
  }
}
