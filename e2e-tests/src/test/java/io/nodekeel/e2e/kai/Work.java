package io.nodekeel.e2e.kai;

import static java.util.stream.Collectors.joining;

import java.util.stream.IntStream;

/**
 * The manifests of work for KAI. Each ends with a document separator, so that they can be joined.
 */
final class Work {
  private Work() {}

  static String queue(String name, int quota, int limit, String moreSpec) {
    return queue(name, quota, limit, 1, moreSpec);
  }

  static String queue(String name, int quota, int limit, int weight, String moreSpec) {
    return object(
        "scheduling.run.ai/v2",
        "Queue",
        "name: " + name,
        "resources: {cpu: %1$s, memory: %1$s, gpu: {quota: %2$d, limit: %3$d, overQuotaWeight: %4$d}}, %5$s"
            .formatted(
                "{quota: -1, limit: -1, overQuotaWeight: 1}", quota, limit, weight, moreSpec));
  }

  /** Its levels are the labels {@code NAME/block} and {@code NAME/rack}, and perhaps the host. */
  static String topology(String name, boolean withHosts) {
    return object(
        "kai.scheduler/v1alpha1",
        "Topology",
        "name: " + name,
        "levels: [{nodeLabel: %1$s/block}, {nodeLabel: %1$s/rack}, %2$s]"
            .formatted(name, withHosts ? "{nodeLabel: kubernetes.io/hostname}" : ""));
  }

  static String podGroup(String name, String spec) {
    return object(
        "scheduling.run.ai/v2alpha2", "PodGroup", "namespace: default, name: " + name, spec);
  }

  /** A gang of equal pods, which have its name as the label {@code app}. */
  static String gang(
      String name, String queue, String priority, int count, int gpus, String podSpec) {
    return podGroup(
            name,
            "queue: %s, priorityClassName: %s, minMember: %d".formatted(queue, priority, count))
        + pods(name, "", "p", count, gpus, podSpec);
  }

  /** Pods of a PodGroup, and of a subgroup unless that is empty. */
  static String pods(
      String group, String subGroup, String role, int count, int gpus, String podSpec) {
    String labels =
        "app: " + group + (subGroup.isEmpty() ? "" : ", kai.scheduler/subgroup-name: " + subGroup);
    return IntStream.range(0, count)
        .mapToObj(
            i ->
                object(
                    "v1",
                    "Pod",
                    "namespace: default, name: %1$s-%2$s%3$d, labels: {%4$s}, annotations: {pod-group-name: %1$s, kai.scheduler/skip-podgrouper: 'true'}"
                        .formatted(group, role, i, labels),
                    "schedulerName: kai-scheduler, " + asking(gpus) + ", " + podSpec))
        .collect(joining());
  }

  /** KAI's pod-grouper gives each of its pods a PodGroup. */
  static String deployment(String name, String queue, String priority, int replicas, int gpus) {
    String labels =
        "labels: {app: %s, kai.scheduler/queue: %s, priorityClassName: %s}"
            .formatted(name, queue, priority);
    return object(
        "apps/v1",
        "Deployment",
        "namespace: default, name: " + name + ", " + labels,
        "replicas: %d, selector: {matchLabels: {app: %s}}, template: {metadata: {%s}, spec: {schedulerName: kai-scheduler, %s}}"
            .formatted(replicas, name, labels, asking(gpus)));
  }

  /** A pod that takes GPUs of one node, and may not be moved. */
  static String filler(String node, int gpus) {
    return object(
        "v1",
        "Pod",
        "namespace: default, labels: {app: filler}, name: on-" + node,
        "nodeName: " + node + ", " + asking(gpus));
  }

  private static String asking(int gpus) {
    return "containers: [{name: main, image: none, resources: {limits: {cpu: '1', memory: 1Gi%s}}}]"
        .formatted(gpus == 0 ? "" : ", nvidia.com/gpu: '" + gpus + "'");
  }

  private static String object(String version, String kind, String metadata, String spec) {
    return "apiVersion: %s\nkind: %s\nmetadata: {%s}\nspec: {%s}\n---\n"
        .formatted(version, kind, metadata, spec);
  }
}
