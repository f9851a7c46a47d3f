package io.nodekeel.kubernetes.internal.workload;

import static com.google.common.base.Preconditions.checkArgument;

import io.nodekeel.kubernetes.internal.kind.Fields;

/** Reads the policy of a pod group, which has one form in all versions. */
final class SchedulingPolicies {
  private SchedulingPolicies() {}

  /** How many pods must start together; 1 under the basic policy. */
  static int minimumOf(Fields policy) {
    if (policy.get("basic").isPresent()) {
      return 1;
    }
    int minimum = policy.get("gang").get("minCount").count(0);
    checkArgument(minimum > 0, "its policy is neither basic nor a gang with a minCount");
    return minimum;
  }
}
