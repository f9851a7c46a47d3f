package io.nodekeel.simulator.internal.faults.world;

/** A kind of thing that goes wrong. */
public enum Fault {
  /** A call to the cloud, the cluster or the state store fails without effect. */
  FAILED_CALL,
  /** A change takes effect, and the call fails. */
  LOST_REPLY,
  /** A change to a group fails, and takes effect a little later. */
  LATE_EFFECT,
  /** A call hangs on its way there or back, at times beyond its timeout. */
  SLOW_CALL,
  THROTTLING,
  /** Listings show the past for a few seconds, and do not say so. */
  STALE_LISTING,
  /** A listing breaks off, which leaves the provider with its last complete one. */
  PARTIAL_LISTING,
  /** One group answers nothing for minutes. */
  GROUP_OUTAGE,
  /** New instances fail, and the cloud says why. */
  LOUD_STOCKOUT,
  /** The cloud takes orders, creates nothing and says nothing. */
  SILENT_STOCKOUT,
  QUOTA_EXHAUSTED,
  /** A group's cloud has only so many machines, until well after the other faults have stopped. */
  PARTIAL_CAPACITY,
  NODE_NEVER_JOINS,
  /** A node registers at about the time when it is given up. */
  NODE_JOINS_LATE,
  NODE_WITHOUT_GPUS,
  /** A node offers its network device minutes after its GPUs. */
  LATE_DEVICE,
  /** A node is not like its group: it lacks its device or some GPUs, or someone splits its GPUs. */
  ODD_NODE,
  /** A node is not ready for some minutes, while its pods run on. */
  NODE_NOT_READY,
  SPOT_PREEMPTION,
  /** A Spot machine is preempted after a notice, which the provider or a taint gives. */
  SPOT_NOTICE,
  /** Machines get a notice, and are then stopped and started again. */
  MAINTENANCE,
  /** A group gets a new image, which outdates its machines. */
  IMAGE_CHANGE,
  /** An operator asks for a node to be replaced, and may think better of it. */
  REPLACEMENT_REQUEST,
  /** A node reports a faulty GPU, for a while or for good. */
  BAD_CONDITION,
  /** A pod's volume detaches late, at times beyond the timeout. */
  SLOW_DETACH,
  LATE_WATCH,
  /** The scheduler binds a pod to a node that was tainted a moment ago. */
  LATE_BIND,
  /**
   * The scheduler binds nothing more to the nodes that there are, for a cause that no object shows.
   */
  REFUSED_NODES,
  /** The scheduler binds the pods of some work nowhere, for a cause that no object shows. */
  REFUSED_WORK,
  /** The leader dies, between passes or on either side of any call. */
  CRASH,
  /** The leader loses its lease and runs on, often with a call in flight. */
  DEPOSED_LEADER,
  /** Someone else sets a group's size. */
  FOREIGN_RESIZE,
  /** Someone else taints or cordons a node. */
  FOREIGN_TAINT,
  /** Someone else takes our taint off a node. */
  TAINT_REMOVED,
  /** The autoscaler's clock is set forward or back, and later set right. */
  CLOCK_JUMP,
  /** The policy asks for something at random, which only the guard can stop. */
  RECKLESS_PLAN
}
