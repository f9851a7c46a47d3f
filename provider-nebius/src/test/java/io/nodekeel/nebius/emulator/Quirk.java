package io.nodekeel.nebius.emulator;

/**
 * A way in which the real service may differ from the emulator's default, for all that is known.
 */
public enum Quirk {
  /** A repeated idempotency key is treated as new. */
  KEYS_ARE_FORGOTTEN,
  /** A key that comes again with another body is refused, not answered with its first operation. */
  KEY_REUSE_IS_REFUSED,
  /** An update is validated before the merge, and so needs the template. */
  TEMPLATE_IS_REQUIRED,
  /** A default value is applied only if the reset mask names it. */
  ZERO_NEEDS_THE_MASK,
  /** A change of labels alone leaves the resource version as it is. */
  LABELS_KEEP_THE_VERSION,
  /** An update's operation ends when the nodes are ready, or fails after 50 minutes. */
  OPERATIONS_END_LATE,
  /** A second operation aborts the first, and is not refused. */
  OPERATIONS_ABORT,
  /** A finished operation cannot be read. */
  OPERATIONS_ARE_PURGED,
  /** Errors that have a detail come with the code UNKNOWN. */
  CODES_ARE_UNKNOWN,
  /** The errors in events have a code and no detail. */
  EVENTS_HAVE_NO_DETAILS,
  /** Errors have no retry type. */
  RETRY_TYPE_IS_UNSET,
  /** A page has two items at most. */
  PAGES_ARE_SMALL,
  /** A page size above 100 is refused. */
  LARGE_PAGES_ARE_REFUSED,
  /** A page has three items at most, and begins with the last of the page before. */
  PAGES_OVERLAP,
  /** An instance that exceeds a quota is created and stays STOPPED, like one without hardware. */
  FAILED_INSTANCES_STAY,
  /** A group's node count leaves out the nodes that have no instance. */
  NODE_COUNT_NEEDS_INSTANCES,
  /** Instances name their group only in the label that nodes use. */
  INSTANCES_HAVE_THE_NODE_LABEL,
  /** A preempted instance is replaced, and does not go on counting. */
  PREEMPTED_INSTANCES_ARE_REPLACED,
  /** The calculator wants more than the required fields: it refuses a disk without an image. */
  CALCULATOR_NEEDS_A_FULL_SPEC,
  /** The calculator wants no more than the platform and preset, and refuses a disk. */
  CALCULATOR_REFUSES_DISKS,
  /** There is no preflight check. */
  PREFLIGHT_IS_UNIMPLEMENTED,
  /** Platforms do not give their GPU memory. */
  GPU_MEMORY_IS_MISSING
}
