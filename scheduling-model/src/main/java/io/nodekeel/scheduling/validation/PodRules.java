package io.nodekeel.scheduling.validation;

import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.Pod;
import io.nodekeel.scheduling.constants.KaiAnnotations;
import io.nodekeel.scheduling.constants.KaiResources;
import io.nodekeel.scheduling.internal.Fields;
import io.nodekeel.scheduling.internal.GoNumbers;
import io.nodekeel.scheduling.internal.NvFractionKey;
import io.nodekeel.scheduling.internal.Quantities;
import io.nodekeel.scheduling.resources.GpuRequests;
import java.math.BigDecimal;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The rules for a pod that shares a GPU. */
final class PodRules {
  private static final FieldPath ANNOTATIONS = FieldPath.METADATA.field("annotations");

  private final ValidationResult.Collector found;
  private final Pod pod;

  PodRules(ValidationResult.Collector found, Pod pod) {
    this.found = found;
    this.pod = pod;
  }

  void check(boolean sharingIsEnabled) {
    checkValues();
    if (GpuRequests.requestsFraction(pod)) {
      if (!sharingIsEnabled) {
        found.error(ANNOTATIONS, "the pod asks for a part of a GPU, but GPU sharing is disabled");
      }
      checkExclusions();
      Fields.annotation(pod, KaiAnnotations.GPU_FRACTION_CONTAINER_NAME)
          .ifPresent(
              name -> checkContainerExists(KaiAnnotations.GPU_FRACTION_CONTAINER_NAME, name));
      checkNvFractions();
      return;
    }
    String needsFraction =
        "needs " + KaiAnnotations.GPU_FRACTION + " or " + KaiAnnotations.GPU_MEMORY;
    if (has(KaiAnnotations.GPU_FRACTION_NUM_DEVICES)) {
      error(KaiAnnotations.GPU_FRACTION_NUM_DEVICES, "a device count " + needsFraction);
    }
    if ("true".equals(Fields.annotations(pod).get(KaiAnnotations.MPS))) {
      error(KaiAnnotations.MPS, "MPS " + needsFraction);
    }
  }

  private void checkValues() {
    checkValue(
        KaiAnnotations.GPU_FRACTION,
        PodRules::isFraction,
        "a number between 0 and 1, both excluded");
    checkValue(
        KaiAnnotations.GPU_MEMORY, PodRules::isPositiveInteger, "a positive whole number of MiB");
    checkValue(
        KaiAnnotations.GPU_FRACTION_NUM_DEVICES,
        PodRules::isPositiveInteger,
        "a positive whole number");
  }

  private void checkExclusions() {
    if (has(KaiAnnotations.GPU_FRACTION) && has(KaiAnnotations.GPU_MEMORY)) {
      error(KaiAnnotations.GPU_MEMORY, "cannot be combined with " + KaiAnnotations.GPU_FRACTION);
    }
    checkNoWholeGpu("containers", Fields.containers(pod));
    checkNoWholeGpu("initContainers", Fields.initContainers(pod));
  }

  private void checkNoWholeGpu(String field, List<Container> containers) {
    for (int i = 0; i < containers.size(); i++) {
      if (Fields.limits(containers.get(i)).containsKey(KaiResources.GPU)) {
        found.error(
            FieldPath.SPEC.field(field).index(i).field("resources", "limits", KaiResources.GPU),
            "a pod that asks for a part of a GPU cannot also ask for whole GPUs");
      }
    }
  }

  private void checkNvFractions() {
    Set<String> containers = new HashSet<>();
    for (String key : new TreeSet<>(Fields.annotations(pod).keySet())) {
      NvFractionKey.parse(key)
          .ifPresent(
              parsed -> {
                checkValue(
                    key,
                    text ->
                        Quantities.tryParse(text).filter(amount -> amount.signum() > 0).isPresent(),
                    "a positive quantity such as 8Gi");
                checkContainerExists(key, parsed.container());
                if (containers.add(parsed.container()) && containers.size() > 1) {
                  error(key, "only one container may ask for a part of a GPU");
                }
                if (parsed.isLimit()) {
                  checkLimitCoversRequest(
                      key,
                      KaiAnnotations.NV_FRACTIONS_PREFIX
                          + parsed.container()
                          + KaiAnnotations.NV_FRACTIONS_REQUEST_SUFFIX);
                }
              });
    }
  }

  private void checkLimitCoversRequest(String limitKey, String requestKey) {
    Optional<BigDecimal> limit = Fields.annotation(pod, limitKey).flatMap(Quantities::tryParse);
    Optional<BigDecimal> request = Fields.annotation(pod, requestKey).flatMap(Quantities::tryParse);
    if (limit.isPresent() && request.isPresent() && request.get().compareTo(limit.get()) > 0) {
      error(requestKey, "the request exceeds the limit");
    }
  }

  private void checkContainerExists(String key, String name) {
    if (Stream.concat(Fields.containers(pod).stream(), Fields.initContainers(pod).stream())
        .noneMatch(container -> name.equals(container.getName()))) {
      error(key, "the pod has no container \"" + name + "\"");
    }
  }

  private void checkValue(String key, Predicate<String> isValid, String expected) {
    Fields.annotation(pod, key)
        .filter(isValid.negate())
        .ifPresent(text -> error(key, "must be " + expected + ", not \"" + text + "\""));
  }

  private boolean has(String key) {
    return Fields.annotations(pod).containsKey(key);
  }

  private void error(String key, String message) {
    found.error(ANNOTATIONS.field(key), message);
  }

  /** KAI also reads the fraction as a quantity, which rules out hexadecimal. */
  private static boolean isFraction(String text) {
    double fraction = GoNumbers.tryParseDouble(text).orElse(0);
    return fraction > 0 && fraction < 1 && Quantities.tryParse(text).isPresent();
  }

  private static boolean isPositiveInteger(String text) {
    return !text.startsWith("+") && GoNumbers.tryParseLong(text).orElse(0) > 0;
  }
}
