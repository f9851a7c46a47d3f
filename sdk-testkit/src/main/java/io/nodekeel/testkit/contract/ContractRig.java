package io.nodekeel.testkit.contract;

import static io.nodekeel.testkit.contract.GroupDriver.live;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.CloudProvider;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.testkit.contract.CloudFixture.Fault;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.function.Executable;

/** What every test of the contract starts from: a cloud with two groups, and a provider on it. */
@SuppressWarnings("NullAway.Init") // JUnit runs the set-up first.
abstract class ContractRig {
  static final Duration LISTING_LAG = Duration.ofMinutes(5);

  private final List<CloudProvider> providers = new ArrayList<>();
  CloudFixture cloud;
  String groupId;
  String otherGroupId;
  CloudProvider provider;
  GroupDriver driver;
  NodeGroup group;

  protected abstract CloudFixture newCloud() throws Exception;

  @BeforeEach
  final void startCloud() throws Exception {
    cloud = newCloud();
    groupId = cloud.addGroup(0, 5);
    otherGroupId = cloud.addGroup(2, 4);
    restart();
  }

  @AfterEach
  final void stopCloud() {
    try {
      providers.forEach(CloudProvider::close);
    } finally {
      if (cloud != null) {
        cloud.close();
      }
    }
  }

  final CloudProvider connect() {
    CloudProvider connected = cloud.connect();
    providers.add(connected);
    return connected;
  }

  /** Leaves the old provider open, as a crash would. */
  final void restart() throws CloudException {
    provider = connect();
    driver = new GroupDriver(cloud, provider, groupId);
    group = driver.group();
  }

  final GroupDriver other() throws CloudException {
    return new GroupDriver(cloud, provider, otherGroupId);
  }

  final void inject(Fault fault) {
    assumeTrue(cloud.inject(fault), "this cloud cannot have the fault " + fault);
  }

  final void assertShows(Collection<String> providerIds) throws CloudException {
    GroupState state = group.refresh();
    assertEquals(providerIds.size(), state.targetSize(), "the target size shown");
    assertEquals(Set.copyOf(providerIds), live(state), "the instances shown");
  }

  static void assertUntouched(GroupDriver of, List<String> providerIds) throws CloudException {
    assertEquals(providerIds.size(), of.settle().targetSize(), "the target size");
    assertEquals(Set.copyOf(providerIds), of.cloudInstances(), "the instances");
  }

  static CloudException assertRefused(CloudError.Kind kind, Executable call) {
    CloudException refusal = assertThrows(CloudException.class, call);
    assertEquals(kind, refusal.error().kind(), "the kind of error");
    return refusal;
  }

  /** Makes a call that may overcome a fault, or fail in a way that has it repeated. */
  static void attempt(Call call) {
    try {
      call.make();
    } catch (CloudException e) {
      assertTrue(e.error().kind().isRetryable(), "a passing fault gave " + e.error().kind());
    }
  }

  @FunctionalInterface
  interface Call {
    void make() throws CloudException;
  }
}
