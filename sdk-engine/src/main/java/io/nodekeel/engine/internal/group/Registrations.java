package io.nodekeel.engine.internal.group;

/** What the cluster's nodes say about the groups. */
public interface Registrations {
  /**
   * A group's nodes, leaving out those whose instances are being deleted.
   *
   * @param starting those that are not ready yet
   * @param removing those whose removal has begun
   * @param draining those of them that have pods to evict
   */
  record Tally(int nodes, int starting, int removing, int draining) {
    public static final Tally NONE = new Tally(0, 0, 0, 0);
  }

  boolean isRegistered(String providerId);

  Tally tally(String groupId);
}
