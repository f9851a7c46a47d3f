package io.nodekeel.testkit.contract;

import io.nodekeel.api.provider.CloudProvider;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;

/**
 * A cloud for one test of {@link ProviderContract}: an emulator or a fake, never the real one. What
 * it reports comes from the cloud's side, and not through the provider.
 *
 * <p>Its methods are called from one thread, but the cloud behind it must take concurrent calls
 * from a provider. It gains only default methods.
 */
public interface CloudFixture extends AutoCloseable {
  /**
   * Something that goes wrong, until {@link #heal}. Later releases may add constants, for which
   * {@link #inject} should return false.
   */
  enum Fault {
    /** Targets are accepted, but no instance is created for them. */
    NO_NEW_INSTANCES,
    /** Listings go on showing the cloud as it is now. */
    STALE_LISTINGS,
    /** Listings of two or more instances fail after giving some of them. */
    BROKEN_LISTINGS,
    /** Changes take effect, but their replies are lost. */
    LOST_REPLIES,
    /** The credentials are refused, with an error that quotes them if the cloud can. */
    REFUSED_CREDENTIALS
  }

  /** Adds an empty group that later providers manage, and returns its id. */
  String addGroup(int minSize, int maxSize);

  /** Creates a provider. All share the cloud and one state store, as they would across restarts. */
  CloudProvider connect();

  /** Moves the clock of the cloud and its providers. Changes must end within an hour of it. */
  void elapse(Duration time);

  /** The group's target size. */
  int targetSize(String groupId);

  /** The provider IDs of the group's instances. */
  Set<String> instances(String groupId);

  /** Starts a fault. False, which skips the test that asked, if this cloud cannot have it. */
  default boolean inject(Fault fault) {
    return false;
  }

  /** Makes the deletion of one instance fail until {@link #heal}. False if this cloud cannot. */
  default boolean refuseDeletionOf(String providerId) {
    return false;
  }

  /**
   * Gives the group a new image, and leaves its instances as they are. False if this cloud cannot,
   * or its provider reports no drift.
   */
  default boolean changeImage(String groupId) {
    return false;
  }

  /**
   * Has the cloud announce that it will take an instance away, such as for maintenance.
   *
   * @return the deadline, which is {@code after} from now; empty if this cloud gives no notice
   */
  default Optional<Instant> giveNotice(String providerId, Duration after) {
    return Optional.empty();
  }

  /** Adds an empty group whose instances {@link #preempt} can take, and returns its id. */
  default String addSpotGroup(int minSize, int maxSize) {
    return addGroup(minSize, maxSize);
  }

  /**
   * Takes back an instance of a Spot group, and does not start it again until {@link #heal}. False
   * if this cloud cannot, or its provider cannot tell.
   */
  default boolean preempt(String providerId) {
    return false;
  }

  /** Ends all faults. */
  default void heal() {}

  /** Adds a group that the user has not opted in. Empty if this cloud has no such thing. */
  default Optional<String> addForeignGroup() {
    return Optional.empty();
  }

  /** The texts that a provider knows and must never show. */
  default Set<String> secrets() {
    return Set.of();
  }

  @Override
  default void close() {}
}
