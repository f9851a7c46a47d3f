package io.nodekeel.api.provider;

import java.util.Map;

/**
 * A set of identical machines that the cloud keeps at a target size. It need not be thread-safe
 * itself, but what it shares with other groups must be.
 *
 * <p>Every call may block, and should end when its thread is interrupted. The engine makes one call
 * at a time for a group, from any thread, and calls different groups concurrently.
 *
 * <p>A change returns once the cloud has <em>accepted</em> it. Progress and late failures show in
 * later results of {@link #refresh}. After a lost reply or a restart the engine repeats the request
 * with the same key, which must resume the first attempt and not add to it. A provider that
 * compares sizes as {@link Resize} describes, and deletes by name, can ignore the keys.
 */
public interface NodeGroup {
  /** Unique within the provider, and the same after a restart. */
  String id();

  /**
   * Reads the group and changes nothing. The result reflects every change that this object has
   * accepted; {@link InstanceCache} does that for a cloud whose listings lag. Never return a
   * partial listing: throw, or return the last complete one with its age.
   */
  GroupState refresh() throws CloudException;

  /**
   * Takes the next step of any work that has several, such as a deletion. An engine that acts calls
   * this before each {@link #refresh}; one that only plans never does.
   */
  default void advance() throws CloudException {}

  /**
   * Called in place of {@link #advance} unless the engine knows that no node of the group holds a
   * pod that must not be evicted. A group with {@link GroupState.Trait#STRICT_SHRINKING} then takes
   * no step that could cost a node.
   */
  default void advanceWithoutShrinking() throws CloudException {
    advance();
  }

  /** Raises the target size. */
  void grow(Resize request) throws CloudException;

  /**
   * Lowers the target size by growth for which no instance exists. Throws {@link
   * CloudError.Kind#CONFLICT} rather than remove an instance.
   */
  void withdraw(Resize request) throws CloudException;

  /**
   * Deletes the named instances and lowers the target size by as many. One that is gone or going
   * already counts as accepted and lowers nothing; one of another group is refused.
   *
   * @return the instances that were refused, by provider ID; empty if all were accepted
   * @throws CloudException if the request failed as a whole, or its outcome is unknown
   */
  Map<String, CloudError> delete(Deletion request) throws CloudException;
}
