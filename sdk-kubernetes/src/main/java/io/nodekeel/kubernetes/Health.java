package io.nodekeel.kubernetes;

import static com.google.common.collect.ImmutableList.toImmutableList;

import com.google.common.collect.ImmutableList;
import io.nodekeel.engine.PassResult;
import io.nodekeel.kubernetes.internal.PlainText;
import java.util.List;

/** How the autoscaler is doing, for a host's probes. Immutable. */
public final class Health {
  private final boolean live;
  private final boolean ready;
  private final boolean leading;
  private final ImmutableList<String> problems;

  Health(boolean live, boolean ready, boolean leading, List<String> problems) {
    this.live = live;
    this.ready = ready;
    this.leading = leading;
    this.problems = problems.stream().map(PlainText::oneLine).collect(toImmutableList());
  }

  /**
   * False if the loop or the policy is stuck, which a restart may cure. An outage elsewhere leaves
   * it true.
   */
  public boolean isLive() {
    return live;
  }

  /** Whether it is live, follows the cluster, and could take the lease. True on a standby too. */
  public boolean isReady() {
    return ready;
  }

  /** Whether this replica runs the loop. In a dry run every replica does. */
  public boolean isLeading() {
    return leading;
  }

  /**
   * One line for each thing that is wrong, in words that may change. Some leave it live and ready,
   * among them the leader's {@link PassResult#problems}.
   */
  public ImmutableList<String> problems() {
    return problems;
  }

  @Override
  public String toString() {
    String state = !live ? "stuck" : !ready ? "not ready" : leading ? "leading" : "standing by";
    return problems.isEmpty() ? state : state + ": " + String.join(" ", problems);
  }
}
