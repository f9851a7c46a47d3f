package io.nodekeel.kubernetes.internal.objects;

import static com.google.common.base.Strings.isNullOrEmpty;

import io.fabric8.kubernetes.api.model.PodSpec;

/** Which scheduler a pod asks for. */
public final class Schedulers {
  private Schedulers() {}

  public static boolean isDefault(PodSpec spec) {
    return isNullOrEmpty(spec.getSchedulerName())
        || spec.getSchedulerName().equals("default-scheduler");
  }
}
