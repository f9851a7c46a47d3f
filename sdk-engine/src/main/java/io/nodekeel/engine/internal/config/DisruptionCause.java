package io.nodekeel.engine.internal.config;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;

/** The reasons for removing a node that a disruption budget can name, the least pressing first. */
public enum DisruptionCause {
  EMPTY,
  CONSOLIDATION,
  DRIFT,
  EXPIRY,
  /** An operator's annotation. */
  REQUEST,
  /** A notice from the cloud, while its deadline is not yet near. */
  NOTICE,
  REPAIR;

  static final ImmutableSet<DisruptionCause> ROTATION =
      Sets.immutableEnumSet(DRIFT, EXPIRY, REQUEST);

  /** As a user writes it. */
  @Override
  public String toString() {
    return Ascii.toLowerCase(name());
  }
}
