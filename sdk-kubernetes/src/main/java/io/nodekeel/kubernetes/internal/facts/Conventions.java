package io.nodekeel.kubernetes.internal.facts;

import com.google.common.collect.ImmutableList;
import io.nodekeel.api.config.Setting;
import io.nodekeel.api.config.Settings;
import io.nodekeel.scheduling.constants.KaiDefaults;

/**
 * What differs between clusters in how pods are to be understood.
 *
 * @param expendablePriority pods below it neither get nor keep a node
 * @param kaiScheduler the {@code schedulerName} of KAI's pods
 */
public record Conventions(int expendablePriority, String kaiScheduler) {
  private static final Setting<Integer> EXPENDABLE_PRIORITY =
      Setting.integer(
              "kubernetes.expendable-priority",
              "Pods of a lower priority neither get a node nor keep one.",
              Integer.MIN_VALUE)
          .withDefault("-10");
  private static final Setting<String> KAI_SCHEDULER =
      Setting.text(
              "kubernetes.kai-scheduler-name", "The schedulerName of the pods that KAI places.")
          .withDefault(KaiDefaults.SCHEDULER_NAME);

  public static final ImmutableList<Setting<?>> SETTINGS =
      ImmutableList.of(EXPENDABLE_PRIORITY, KAI_SCHEDULER);

  public static Conventions of(Settings settings) {
    return new Conventions(settings.get(EXPENDABLE_PRIORITY), settings.get(KAI_SCHEDULER));
  }
}
