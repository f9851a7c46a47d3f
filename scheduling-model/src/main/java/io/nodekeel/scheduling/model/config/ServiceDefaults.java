package io.nodekeel.scheduling.model.config;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.ResourceRequirements;
import io.nodekeel.scheduling.constants.KaiDefaults;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The defaulting of how a component is deployed. */
final class ServiceDefaults {
  /** Default requests and limits. */
  record Size(String cpuRequest, String memoryRequest, String cpuLimit, String memoryLimit) {
    static final Size COMMON = new Size("50m", "256Mi", "100m", "512Mi");
    static final Size SCHEDULER = new Size("250m", "512Mi", "700m", "512Mi");
    static final Size BINDER = new Size("50m", "200Mi", "100m", "200Mi");
  }

  private final String repository;
  private final String tag;

  ServiceDefaults(Map<String, String> environment) {
    repository = environment.getOrDefault(KaiDefaults.IMAGE_REPOSITORY_VARIABLE, "");
    tag = environment.getOrDefault(KaiDefaults.IMAGE_TAG_VARIABLE, "");
  }

  ServiceConfig apply(@Nullable ServiceConfig stated, String imageName) {
    return apply(stated, imageName, Size.COMMON);
  }

  ServiceConfig apply(@Nullable ServiceConfig stated, String imageName, Size size) {
    ServiceConfig it = requireNonNullElse(stated, ServiceConfig.builder().build());
    return it.toBuilder()
        .setEnabled(requireNonNullElse(it.getEnabled(), true))
        .setImage(image(it.getImage(), imageName))
        .setResources(resources(it.getResources(), size))
        .setK8sClientConfig(rateLimit(it.getK8sClientConfig()))
        .setPodDisruptionBudget(budget(it.getPodDisruptionBudget()))
        .build();
  }

  Image image(@Nullable Image stated, String name) {
    Image it = requireNonNullElse(stated, Image.builder().build());
    return it.toBuilder()
        .setRepository(requireNonNullElse(it.getRepository(), repository))
        .setName(requireNonNullElse(it.getName(), name))
        .setTag(requireNonNullElse(it.getTag(), tag))
        .setPullPolicy(requireNonNullElse(it.getPullPolicy(), "IfNotPresent"))
        .build();
  }

  static VpaSpec vpa(@Nullable VpaSpec stated) {
    VpaSpec it = requireNonNullElse(stated, VpaSpec.builder().build());
    return it.toBuilder()
        .setEnabled(requireNonNullElse(it.getEnabled(), false))
        .setUpdatePolicy(updatePolicy(it.getUpdatePolicy()))
        .build();
  }

  private static VpaUpdatePolicy updatePolicy(@Nullable VpaUpdatePolicy stated) {
    VpaUpdatePolicy it = requireNonNullElse(stated, VpaUpdatePolicy.builder().build());
    return it.toBuilder()
        .setUpdateMode(requireNonNullElse(it.getUpdateMode(), "InPlaceOrRecreate"))
        .build();
  }

  private static ClientRateLimit rateLimit(@Nullable ClientRateLimit stated) {
    ClientRateLimit it = requireNonNullElse(stated, ClientRateLimit.builder().build());
    return it.toBuilder()
        .setQps(requireNonNullElse(it.getQps(), 20))
        .setBurst(requireNonNullElse(it.getBurst(), 100))
        .build();
  }

  private static DisruptionBudget budget(@Nullable DisruptionBudget stated) {
    DisruptionBudget it = requireNonNullElse(stated, DisruptionBudget.builder().build());
    return it.toBuilder()
        .setEnabled(requireNonNullElse(it.getEnabled(), false))
        .setMaxUnavailable(requireNonNullElse(it.getMaxUnavailable(), 1))
        .build();
  }

  private static ResourceRequirements resources(@Nullable ResourceRequirements stated, Size size) {
    ResourceRequirements it = requireNonNullElse(stated, new ResourceRequirements());
    return it.toBuilder()
        .withRequests(amounts(it.getRequests(), size.cpuRequest(), size.memoryRequest()))
        .withLimits(amounts(it.getLimits(), size.cpuLimit(), size.memoryLimit()))
        .build();
  }

  private static Map<String, Quantity> amounts(
      @Nullable Map<String, Quantity> stated, String cpu, String memory) {
    Map<String, Quantity> amounts = new LinkedHashMap<>(requireNonNullElse(stated, Map.of()));
    amounts.putIfAbsent("cpu", new Quantity(cpu));
    amounts.putIfAbsent("memory", new Quantity(memory));
    return amounts;
  }
}
