package io.nodekeel.kubernetes.internal.store;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.nodekeel.api.config.ConfigException;
import io.nodekeel.api.config.Setting;
import io.nodekeel.api.config.Settings;
import io.nodekeel.engine.Brake;
import io.nodekeel.kubernetes.internal.PlainText;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The brake that an operator sets in a ConfigMap. */
public final class BrakeMap {
  private static final Splitter ITEMS =
      Splitter.on(CharMatcher.anyOf(",\n")).trimResults().omitEmptyStrings();
  private static final String SIZES = "a list of GROUP=NUMBER";

  private static final Setting<Boolean> SCALE_UP =
      Setting.flag("pause-scale-up", "Whether no group grows.").withDefault("false");
  private static final Setting<Boolean> SCALE_DOWN =
      Setting.flag("pause-scale-down", "Whether no group shrinks.").withDefault("false");
  private static final Setting<List<String>> GROUPS =
      Setting.of(
          "pause-groups",
          "Groups that neither grow nor shrink.",
          "a list of groups",
          ITEMS::splitToList);
  private static final Setting<Map<String, Integer>> MIN_SIZE =
      Setting.of("min-size", "Other minimums.", SIZES, BrakeMap::parseSizes);
  private static final Setting<Map<String, Integer>> MAX_SIZE =
      Setting.of("max-size", "Other maximums.", SIZES, BrakeMap::parseSizes);

  /** What the ConfigMap says; if that cannot be understood, the full brake and why. */
  public record ReadResult(Brake brake, Optional<String> flaw) {
    public static final ReadResult NONE = new ReadResult(Brake.RELEASED, Optional.empty());
  }

  private final KubernetesClient client;
  private final String namespace;
  private final String name;

  public BrakeMap(KubernetesClient client, String namespace, String name) {
    this.client = client;
    this.namespace = namespace;
    this.name = name;
  }

  /** Blocks. Throws {@link KubernetesClientException} if the server does not answer. */
  public ReadResult read() {
    ConfigMap map = client.configMaps().inNamespace(namespace).withName(name).get();
    return map == null
        ? ReadResult.NONE
        : parse(map.getData(), "ConfigMap " + namespace + "/" + name);
  }

  static ReadResult parse(Map<String, String> data, String origin) {
    try {
      Settings.Builder values = Settings.builder();
      Maps.filterValues(data, text -> !text.isBlank())
          .forEach((key, text) -> values.put(key, text, origin));
      return new ReadResult(brake(values.build()), Optional.empty());
    } catch (ConfigException e) {
      // Someone who edits the brake wants something stopped, so an edit that cannot be understood
      // pauses everything.
      return new ReadResult(
          Brake.RELEASED.pausingScaleUp().pausingScaleDown(),
          Optional.of(
              PlainText.of(
                  "All scaling is paused until the brake is corrected. " + e.getMessage())));
    }
  }

  private static Brake brake(Settings values) {
    values.validate(List.of(SCALE_UP, SCALE_DOWN, GROUPS, MIN_SIZE, MAX_SIZE));
    Brake brake = values.get(SCALE_UP) ? Brake.RELEASED.pausingScaleUp() : Brake.RELEASED;
    brake = values.get(SCALE_DOWN) ? brake.pausingScaleDown() : brake;
    for (String group : values.find(GROUPS).orElse(List.of())) {
      brake = brake.pausingGroup(group);
    }
    for (Map.Entry<String, Integer> size : values.find(MIN_SIZE).orElse(Map.of()).entrySet()) {
      brake = brake.withMinSize(size.getKey(), size.getValue());
    }
    for (Map.Entry<String, Integer> size : values.find(MAX_SIZE).orElse(Map.of()).entrySet()) {
      brake = brake.withMaxSize(size.getKey(), size.getValue());
    }
    return brake;
  }

  private static Map<String, Integer> parseSizes(String text) {
    Map<String, String> pairs =
        ITEMS.withKeyValueSeparator(Splitter.on('=').trimResults()).split(text);
    checkArgument(pairs.values().stream().allMatch(size -> size.matches("\\d{1,9}")));
    return ImmutableMap.copyOf(Maps.transformValues(pairs, Integer::valueOf));
  }
}
