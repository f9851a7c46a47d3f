package io.nodekeel.kubernetes.internal.leader;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.ImmutableList;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.nodekeel.api.config.Setting;
import io.nodekeel.api.config.Settings;
import java.util.UUID;

/**
 * Where an autoscaler keeps its objects, and what this replica is called.
 *
 * @param name of the Lease, and the start of the ConfigMaps' names
 */
public record Identity(String namespace, String name, String replica) {
  private static final Setting<String> NAMESPACE =
      label("kubernetes.namespace", "Where its Lease and ConfigMaps are.");
  private static final Setting<String> NAME =
      label("kubernetes.name", "What its Lease and ConfigMaps are named after.")
          .withDefault("nodekeel");

  public static final ImmutableList<Setting<?>> SETTINGS = ImmutableList.of(NAMESPACE, NAME);

  public static Identity of(KubernetesClient client, Settings settings) {
    String host = requireNonNullElse(System.getenv("HOSTNAME"), "nodekeel");
    return new Identity(
        settings.find(NAMESPACE).orElse(requireNonNullElse(client.getNamespace(), "default")),
        settings.get(NAME),
        host + "_" + UUID.randomUUID());
  }

  private static Setting<String> label(String key, String description) {
    return Setting.of(
        key,
        description,
        "at most 63 lower-case letters, digits and inner hyphens",
        text -> {
          checkArgument(text.matches("[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?"));
          return text;
        });
  }
}
