package io.nodekeel.kubernetes.internal.objects;

import static com.google.common.base.Strings.isNullOrEmpty;

import io.fabric8.kubernetes.api.model.PodSpec;

/** Which scheduler a pod asks for. */
public final class Schedulers {
  public static final String DEFAULT = "default-scheduler";

  private Schedulers() {}

  public static String nameOf(PodSpec spec) {
    return isNullOrEmpty(spec.getSchedulerName()) ? DEFAULT : spec.getSchedulerName();
  }

  public static boolean isDefault(PodSpec spec) {
    return nameOf(spec).equals(DEFAULT);
  }
}
