package io.nodekeel.simulator.internal.workload;

import java.time.Duration;

/** The most that workload files may say. All are far above real use, and far below overflow. */
final class Limits {
  /** Room for a namespace and a name of Kubernetes. Each pod of a gang holds a copy. */
  static final int NAME_LENGTH = 512;

  static final int REPLICAS = 100_000;
  static final int PODS = 1_000_000;
  static final int GROUPS = 10_000;
  static final int GROUP_SIZE = 1_000_000;

  /** The sum of the groups' minimums, all of which a replay creates. */
  static final int STARTING_NODES = 100_000;

  static final int QUEUES = 10_000;
  static final int QUEUE_DEPTH = 100;

  /** Of one pod or node. */
  static final int GPUS = 4096;

  /** Over a million cores in thousandths, or 1 PiB in MiB. */
  static final long AMOUNT = 1L << 30;

  static final long SECONDS = Duration.ofDays(3650).toSeconds();

  private Limits() {}
}
