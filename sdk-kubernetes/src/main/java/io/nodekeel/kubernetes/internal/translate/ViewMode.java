package io.nodekeel.kubernetes.internal.translate;

/** Whom a view is for, which decides about pods that no scheduler has judged yet. */
public enum ViewMode {
  /** It waits for the scheduler, which will place most of them. */
  AUTOSCALER,
  /** There is no later look, so they count as pending. */
  REPORT
}
