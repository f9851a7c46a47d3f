package io.nodekeel.gcp.internal.template;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import io.nodekeel.api.cluster.Taint;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;

/**
 * The metadata {@code kube-env}, in which a template tells an autoscaler about its nodes. It also
 * holds keys, so errors quote none of it.
 */
final class KubeEnv {
  private static final CharMatcher PADDING = CharMatcher.whitespace().or(CharMatcher.anyOf("\"'"));

  private final Map<?, ?> entries;
  private final Map<String, String> variables;

  private KubeEnv(Map<?, ?> entries) {
    this.entries = entries;
    variables = pairs("AUTOSCALER_ENV_VARS", entry("AUTOSCALER_ENV_VARS"), ';');
  }

  /**
   * This and the other methods throw {@link IllegalArgumentException} for what they cannot read.
   */
  static KubeEnv parse(String yaml) {
    Object document;
    try {
      document =
          new Load(LoadSettings.builder().setAllowDuplicateKeys(true).build()).loadFromString(yaml);
    } catch (RuntimeException | StackOverflowError mayQuoteSecrets) {
      throw new IllegalArgumentException("it is not valid YAML");
    }
    checkArgument(document == null || document instanceof Map, "it is not a YAML map");
    return new KubeEnv(document == null ? Map.of() : (Map<?, ?>) document);
  }

  String variable(String name, String otherwise) {
    return variables.getOrDefault(name, otherwise);
  }

  Map<String, String> labels() {
    return pairs("node_labels", variable("node_labels", entry("NODE_LABELS")), ',');
  }

  List<Taint> taints() {
    try {
      return items(variable("node_taints", entry("NODE_TAINTS")), ',').stream()
          .map(Taint::parse)
          .toList();
    } catch (IllegalArgumentException quotesTheText) {
      throw new IllegalArgumentException("node_taints must be a list of key=value:Effect");
    }
  }

  Map<String, String> reserved() {
    return pairs(
        "kube_reserved", variable("kube_reserved", kubeletFlag("kube-reserved").orElse("")), ',');
  }

  Map<String, String> evictionThresholds() {
    return pairs("evictionHard", variable("evictionHard", "").replace('<', '='), ',');
  }

  Map<String, String> extendedResources() {
    return pairs("extended_resources", variable("extended_resources", ""), ',');
  }

  Optional<String> kubeletFlag(String name) {
    Matcher flag = Pattern.compile("--" + name + "=(\\S+)").matcher(entry("KUBELET_TEST_ARGS"));
    return flag.find() ? Optional.of(PADDING.trimFrom(flag.group(1))) : Optional.empty();
  }

  private String entry(String key) {
    Object value = entries.get(key);
    checkArgument(value == null || value instanceof String, "%s must be text", key);
    return value == null ? "" : (String) value;
  }

  private static List<String> items(String text, char separator) {
    return Splitter.on(separator).trimResults(PADDING).omitEmptyStrings().splitToList(text);
  }

  private static Map<String, String> pairs(String name, String text, char separator) {
    Map<String, String> pairs = new LinkedHashMap<>();
    for (String item : items(text, separator)) {
      List<String> pair = Splitter.on('=').limit(2).trimResults(PADDING).splitToList(item);
      checkArgument(
          pair.size() == 2 && !pair.get(0).isEmpty(), "%s must be a list of key=value", name);
      pairs.put(pair.get(0), pair.get(1));
    }
    return pairs;
  }
}
