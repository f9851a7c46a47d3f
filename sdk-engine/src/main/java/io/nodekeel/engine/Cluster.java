package io.nodekeel.engine;

import io.nodekeel.api.cluster.ClusterState;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Taint;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/**
 * The cluster as the engine sees and changes it. Implementations are thread-safe. Every method but
 * {@link #observe} and {@link #watch} may block, is called on the engine's executor, and should end
 * when its thread is interrupted. Later releases may add methods, each with a default.
 */
public interface Cluster {
  /** The latest known state, without blocking. It may lag. Empty until it is complete. */
  Optional<ClusterState> observe();

  /** Runs {@code onChange}, which is quick, whenever {@link #observe} has something new. */
  Subscription watch(Runnable onChange);

  /**
   * Reads a node and its pods from the source of truth, never from a cache: a deletion rests on it.
   *
   * @return empty if no node has this provider ID
   */
  Optional<Node> readNode(String providerId) throws IOException;

  /** Sets a taint, replacing any with the same key. Does nothing if the node is gone. */
  void taint(String nodeName, Taint taint) throws IOException;

  /** Removes the taints with this key and no others. Does nothing if the node is gone. */
  void untaint(String nodeName, String key) throws IOException;

  /**
   * Asks for a pod to be evicted, respecting its disruption budgets.
   *
   * @return true if it is gone or going; false if a budget forbids it for now
   */
  boolean evict(Pod pod) throws IOException;

  /**
   * As {@link #evict}, with the words of a budget that forbids it. This is what the engine calls.
   * The default calls {@link #evict}, and so has no words to quote.
   *
   * @return empty if the pod is gone or going; otherwise the message with which the budget refused
   * @throws IOException if anything but a disruption budget refuses, with the refuser's words
   */
  default Optional<String> evictOrExplain(Pod pod) throws IOException {
    return evict(pod) ? Optional.empty() : Optional.of("no more disruptions are allowed");
  }

  /**
   * Has load balancers send no new traffic to a node that has {@link Taint#REMOVING}, and does
   * nothing to any other. What others have set to that end stays theirs. The default does nothing.
   *
   * @return whether the node is now {@linkplain Node#excludedFromLoadBalancers excluded}
   */
  default boolean excludeFromLoadBalancers(String nodeName) throws IOException {
    return false;
  }

  /**
   * Undoes what {@link #excludeFromLoadBalancers} did, in this process or an earlier one, and
   * nothing else. Does nothing if the node is gone.
   */
  default void restoreToLoadBalancers(String nodeName) throws IOException {}

  /**
   * Names the volumes that are attached to a node though none of its pods uses them, so that they
   * should detach soon. The engine waits for them before it deletes the node. The default knows of
   * none.
   */
  default List<String> detachingVolumes(String nodeName) throws IOException {
    return List.of();
  }

  /**
   * Asks the scheduler to try a node first for a {@linkplain Pod#steerable steerable} pending pod,
   * and to keep its room there. It replaces the {@linkplain Pod#nominatedNode nomination} that the
   * given pod shows, and never any other. The default does nothing.
   *
   * @return false if the pod is gone or bound, or has another nomination by now
   */
  default boolean nominate(Pod pod, String nodeName) throws IOException {
    return false;
  }

  /** Clears the nomination that the given pod shows, and never any other. */
  default void withdrawNomination(Pod pod) throws IOException {}

  /** Ends a {@link #watch}. Thread-safe; closing it again does nothing. */
  @FunctionalInterface
  interface Subscription extends AutoCloseable {
    @Override
    void close();
  }
}
