package io.nodekeel.gcp.internal.api;

import com.google.common.collect.ImmutableList;
import io.nodekeel.api.config.Setting;
import io.nodekeel.api.config.Settings;
import java.util.function.UnaryOperator;

/** Where Google's other APIs are. Each is a URL without a path. */
public record Endpoints(String billing, String gke, String resourceManager) {
  private static final Setting<String> BILLING = setting("billing", "Cloud Billing");
  private static final Setting<String> GKE = setting("gke", "Kubernetes Engine");
  private static final Setting<String> RESOURCE_MANAGER =
      setting("resource-manager", "Resource Manager");

  public static final ImmutableList<Setting<?>> SETTINGS =
      ImmutableList.of(BILLING, GKE, RESOURCE_MANAGER);

  /**
   * If Compute's endpoint is not Google's public one, the others default to it: whoever has set it
   * wants neither calls nor tokens to go to Google's public hosts.
   */
  public static Endpoints read(Settings settings, String compute) {
    boolean ofGoogle = compute.equals(Connection.endpointOf(Connection.COMPUTE));
    UnaryOperator<String> usual = api -> ofGoogle ? "https://" + api + ".googleapis.com" : compute;
    return new Endpoints(
        settings.find(BILLING).orElse(usual.apply("cloudbilling")),
        settings.find(GKE).orElse(usual.apply("container")),
        settings.find(RESOURCE_MANAGER).orElse(usual.apply("cloudresourcemanager")));
  }

  private static Setting<String> setting(String key, String api) {
    return Setting.of(
        key + "-endpoint",
        "Where the " + api + " API is. If only endpoint is set, it is looked for there.",
        "an https URL, or an http URL on loopback",
        Connection::endpointOf);
  }
}
