package io.nodekeel.testkit.contract;

import static io.nodekeel.testkit.contract.GroupDriver.resize;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.base.Throwables;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.Finding;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.testkit.contract.CloudFixture.Fault;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.function.Executable;

/**
 * What the engine relies on in a provider. Extend it in a JUnit 5 test class:
 *
 * <pre>{@code
 * class AcmeContractTest extends ProviderContract {
 *   protected CloudFixture newCloud() {
 *     return new AcmeFixture();
 *   }
 * }
 * }</pre>
 *
 * <p>Each test gets a cloud of its own. An instance is not thread-safe. Later releases may add
 * tests.
 */
@Timeout(value = 2, unit = TimeUnit.MINUTES)
public abstract class ProviderContract extends LifecycleContract {
  protected ProviderContract() {}

  /** A new cloud without groups. The suite closes it. */
  @Override
  protected abstract CloudFixture newCloud() throws Exception;

  @Test
  final void groupsMayBeCalledConcurrently() throws Exception {
    List<String> ids = IntStream.range(0, 4).mapToObj(i -> cloud.addGroup(0, 5)).toList();
    cloud.elapse(LISTING_LAG);
    restart();
    CyclicBarrier together = new CyclicBarrier(ids.size());
    List<Callable<Integer>> callers = new ArrayList<>();
    for (String id : ids) {
      callers.add(
          () -> {
            together.await();
            NodeGroup own = new GroupDriver(cloud, provider, id).group();
            own.grow(resize(0, 1 + ids.indexOf(id)));
            own.advance();
            return own.refresh().targetSize();
          });
    }
    List<Integer> shown = new ArrayList<>();
    ExecutorService threads = Executors.newFixedThreadPool(ids.size());
    try {
      for (Future<Integer> result : threads.invokeAll(callers)) {
        shown.add(result.get());
      }
    } finally {
      threads.shutdownNow();
    }

    assertEquals(List.of(1, 2, 3, 4), shown);
    driver.settle();
    assertEquals(shown, ids.stream().map(id -> cloud.instances(id).size()).toList());
  }

  @Test
  final void secretsStayOutOfMessages() throws CloudException {
    assumeTrue(!cloud.secrets().isEmpty(), "this cloud has no secrets");
    List<String> shown = new ArrayList<>();
    shown.add(provider + " " + group + " " + group.refresh() + " " + provider.diagnose());
    inject(Fault.REFUSED_CREDENTIALS);
    cloud.elapse(Duration.ofHours(1));

    for (Executable call : List.<Executable>of(group::refresh, () -> group.grow(resize(0, 1)))) {
      CloudException refusal = assertRefused(CloudError.Kind.DENIED, call);
      shown.add(Throwables.getStackTraceAsString(refusal));
    }

    try {
      shown.add(provider.diagnose().toString());
    } catch (CloudException refusal) {
      shown.add(Throwables.getStackTraceAsString(refusal));
    }

    for (String secret : cloud.secrets()) {
      assertTrue(shown.stream().noneMatch(text -> text.contains(secret)), "a secret is shown");
    }
  }

  @Test
  final void diagnosingChangesNothingAndFindsNoErrorInASoundAccount() throws CloudException {
    List<String> all = driver.fill(2);
    int otherTarget = cloud.targetSize(otherGroupId);

    List<Finding> findings = provider.diagnose();

    assertTrue(
        findings.stream().noneMatch(finding -> finding.level() == Finding.Level.ERROR),
        "the findings: " + findings);
    assertUntouched(driver, all);
    assertEquals(otherTarget, cloud.targetSize(otherGroupId), "the target size of an empty group");
  }

  @Test
  final void closingChangesNothingAndMayBeRepeated() throws CloudException {
    List<String> all = driver.fill(2);

    provider.close();
    provider.close();

    restart();
    assertUntouched(driver, all);
  }
}
