package io.nodekeel.engine.internal.group;

import io.nodekeel.api.provider.Instance;
import java.util.List;
import java.util.function.Consumer;

/** Finds the instances that differ between two listings, quickly if both keep one order. */
final class InstanceChanges {
  private InstanceChanges() {}

  /** Gives the provider ID of every instance that came, went or changed, and perhaps of others. */
  static void between(List<Instance> before, List<Instance> after, Consumer<String> changed) {
    int next = 0;
    for (Instance old : before) {
      if (next < after.size() && old.providerId().equals(after.get(next).providerId())) {
        if (!old.equals(after.get(next++))) {
          changed.accept(old.providerId());
        }
      } else {
        changed.accept(old.providerId());
      }
    }
    after.subList(next, after.size()).forEach(instance -> changed.accept(instance.providerId()));
  }
}
