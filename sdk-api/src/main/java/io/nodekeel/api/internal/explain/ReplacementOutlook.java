package io.nodekeel.api.internal.explain;

import io.nodekeel.api.policy.Reason;
import java.util.List;

/** A node view that can say why its node has to be replaced, now or later. */
public interface ReplacementOutlook {
  /** The most pressing first. */
  List<Reason> replacementReasons();
}
