package io.nodekeel.kubernetes.internal.report;

import org.jspecify.annotations.Nullable;

/** Every meter of the autoscaler, with its help text. */
enum MeterName {
  LEADER("leader", "1 on the replica that leads, and otherwise 0."),
  PROBLEMS("problems", "Current problems, which /readyz and the status list."),
  GROUP_SIZE("group.size", "The group's target number of nodes."),
  GROUP_MIN_SIZE("group.min.size", "The fewest nodes that the group may have."),
  GROUP_MAX_SIZE("group.max.size", "The most nodes that the group may have."),
  GROUP_UPCOMING("group.upcoming", "Nodes that are ordered and not yet ready."),
  GROUP_GROWTH_BLOCKED(
      "group.growth.blocked", "1 while the group is backed off, paused or unreadable."),
  GROUP_COST("group.cost.per.hour", "The group's size times its price."),
  GROUP_BOOT_TIME(
      "group.boot.time",
      "seconds",
      "The longest that the group's last five nodes took from their order until they were ready."),
  GROUP_GPUS("group.gpus", "GPUs that the group's registered nodes offer."),
  GROUP_IDLE_GPUS("group.idle.gpus", "GPUs of the group that no pod requests."),
  GROUP_IDLE_GPU_COST(
      "group.idle.gpu.cost.per.hour", "The idle GPUs' share of their nodes' price."),
  QUEUE_COST("queue.cost.per.hour", "The price of what the queue's pods request."),
  NAMESPACE_COST("namespace.cost.per.hour", "The price of what the namespace's pods request."),
  IDLE_COST(
      "idle.cost.per.hour",
      "The price of what no pod requests, with the nodes that are on their way."),
  NODES("nodes", "Registered nodes."),
  NODES_DUE("nodes.due", "Nodes that are due for replacement."),
  NODES_KEPT("nodes.kept", "Nodes by the reason why they stay."),
  NODES_REQUESTED("nodes.requested", "Nodes that have been ordered."),
  NODES_REMOVED("nodes.removed", "Nodes whose deletion the cloud has accepted."),
  PODS_PENDING("pods.pending", "Pods that wait for a node."),
  PODS_NOMINATED("pods.nominated", "Pending pods that the autoscaler has nominated for a node."),
  PODS_WAITING("pods.waiting", "Pending pods by the reason why they wait."),
  PODS_OLDEST_WAIT(
      "pods.oldest.wait", "seconds", "How long the oldest pending pod has been unschedulable."),
  POD_TO_NODE_READY(
      "pod.to.node.ready",
      "Time from a pod's becoming unschedulable until the new node that it waited for was ready."),
  PASS_DURATION("pass.duration", "Time that one pass of the loop took."),
  CLOUD_CALLS("cloud.calls", "Calls to the cloud provider, and the time that they took."),
  DECISIONS("decisions", "What the autoscaler has done, refused or noticed."),
  EVENTS_DROPPED(
      "events.dropped", "Kubernetes events that were lost because too many were waiting.");

  final String id;
  final @Nullable String unit;
  final String help;

  MeterName(String name, String help) {
    this(name, null, help);
  }

  MeterName(String name, @Nullable String unit, String help) {
    id = "nodekeel." + name;
    this.unit = unit;
    this.help = help;
  }
}
