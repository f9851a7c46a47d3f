package io.nodekeel.kubernetes.internal.translate;

/** What a view is used for, which decides how pods count that no scheduler has tried yet. */
public enum ViewMode {
  /** Such pods are ignored until the scheduler marks them, since it will place most of them. */
  AUTOSCALER,
  /** Such pods count as pending, since a report looks only once. */
  REPORT
}
