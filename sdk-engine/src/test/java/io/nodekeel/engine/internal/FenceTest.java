package io.nodekeel.engine.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.reflect.Reflection;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.CloudProvider;
import io.nodekeel.api.provider.Deletion;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.api.provider.Resize;
import io.nodekeel.api.provider.StateStore;
import io.nodekeel.engine.Cluster;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.mockito.Mockito;

/**
 * Methods are found by reflection, so one that is added to a wrapped interface fails here until the
 * fence forwards it. That matters most for default methods, which the compiler does not ask for.
 */
class FenceTest {
  private static final List<Class<?>> WRAPPED =
      List.of(Cluster.class, NodeGroup.class, CloudProvider.class, StateStore.class);

  /** Every other method counts as a change, so a new one must be fenced or listed here. */
  private static final Set<String> READ_ONLY =
      Set.of(
          "Cluster.observe",
          "Cluster.watch",
          "Cluster.readNode",
          "Cluster.detachingVolumes",
          "NodeGroup.id",
          "NodeGroup.refresh",
          "CloudProvider.nodeGroups",
          "CloudProvider.close",
          "CloudProvider.diagnose",
          "StateStore.read");

  /** These run before each refresh, which an exception would fail too. */
  private static final Set<String> SKIPPED_SILENTLY =
      Set.of("NodeGroup.advance", "NodeGroup.advanceWithoutShrinking");

  private static final Map<Class<?>, Object> SAMPLES =
      Map.of(
          boolean.class, true,
          Optional.class, Optional.of("answer"),
          List.class, List.of(),
          Map.class, Map.of("instance", new CloudError(CloudError.Kind.INVALID, "refused")),
          Taint.class, Taint.REMOVING,
          Pod.class, Pod.builder("pod", PodShape.of(Resources.NONE, GpuRequest.NONE)).build(),
          Resize.class, Resize.of(1, 2, "key"),
          Deletion.class, Deletion.of(List.of("instance"), "key"));

  record Operation(Class<?> type, Method method) {
    @Override
    public String toString() {
      return type.getSimpleName() + "." + method.getName();
    }
  }

  private record Invocation(Method method, List<Object> arguments) {}

  private boolean leads = true;
  private final Fence fence = new Fence(() -> leads);
  private final List<Invocation> received = new ArrayList<>();

  static Stream<Operation> operations() {
    return WRAPPED.stream()
        .flatMap(
            type ->
                Stream.of(type.getMethods())
                    .filter(method -> !Modifier.isStatic(method.getModifiers()))
                    .sorted(Comparator.comparing(Method::toString))
                    .map(method -> new Operation(type, method)));
  }

  static Stream<Operation> reads() {
    return operations().filter(operation -> READ_ONLY.contains(operation.toString()));
  }

  static Stream<Operation> changes() {
    return operations().filter(operation -> !READ_ONLY.contains(operation.toString()));
  }

  @Test
  void everyInterfaceThatTheFenceWrapsIsCovered() {
    assertThat(Fence.class.getDeclaredMethods())
        .filteredOn(method -> method.getName().equals("around"))
        .isNotEmpty()
        .allMatch(method -> WRAPPED.contains(method.getReturnType()));
    assertThat(operations().map(Operation::toString))
        .containsAll(READ_ONLY)
        .containsAll(SKIPPED_SILENTLY);
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("operations")
  void theLeadersCallIsForwarded(Operation operation) throws Exception {
    assertForwarded(operation);
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("reads")
  void aReadNeedsNoLeadership(Operation operation) throws Exception {
    leads = false;

    assertForwarded(operation);
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("changes")
  void aChangeIsStoppedOnceLeadershipIsLost(Operation operation) throws Exception {
    Method method = operation.method();
    Object fenced = fenced(operation.type(), sample(method.getReturnType(), "result"));
    Object[] arguments = arguments(method);
    method.invoke(fenced, arguments);
    received.clear();

    leads = false;

    if (SKIPPED_SILENTLY.contains(operation.toString())) {
      method.invoke(fenced, arguments);
    } else {
      assertThatThrownBy(() -> method.invoke(fenced, arguments))
          .isInstanceOf(InvocationTargetException.class)
          .cause()
          .hasMessageContaining("does not lead")
          .satisfies(thrown -> assertIsRefusal(operation, thrown));
    }
    assertThat(received).isEmpty();
  }

  private static void assertIsRefusal(Operation operation, Throwable thrown) {
    if (operation.type() == NodeGroup.class) {
      // A conflict is not taken for a request that may have reached the cloud.
      assertThat(thrown)
          .isInstanceOfSatisfying(
              CloudException.class,
              cloud -> assertThat(cloud.error().kind()).isEqualTo(CloudError.Kind.CONFLICT));
    } else {
      assertThat(thrown).isInstanceOf(IOException.class);
    }
  }

  private void assertForwarded(Operation operation) throws Exception {
    Method method = operation.method();
    Object answer = sample(method.getReturnType(), "result");
    Object[] arguments = arguments(method);

    Object result = method.invoke(fenced(operation.type(), answer), arguments);

    assertThat(received).containsExactly(new Invocation(method, Arrays.asList(arguments)));
    assertThat(result).isEqualTo(answer);
  }

  /** The fence around a delegate that records every call, default methods included. */
  private Object fenced(Class<?> type, Object answer) throws CloudException {
    Object delegate =
        Reflection.newProxy(
            type,
            (proxy, method, arguments) -> {
              received.add(
                  new Invocation(method, arguments == null ? List.of() : Arrays.asList(arguments)));
              return answer;
            });
    if (delegate instanceof Cluster cluster) {
      return fence.around(cluster);
    } else if (delegate instanceof StateStore store) {
      return fence.around(store);
    } else if (delegate instanceof CloudProvider provider) {
      return fence.around(provider);
    }
    CloudProvider provider = () -> List.of((NodeGroup) delegate);
    return fence.around(provider).nodeGroups().get(0);
  }

  /** Texts differ by position, so that swapped arguments show. */
  private static Object[] arguments(Method method) {
    return IntStream.range(0, method.getParameterCount())
        .mapToObj(i -> sample(method.getParameterTypes()[i], "argument " + i))
        .toArray();
  }

  private static Object sample(Class<?> type, String text) {
    if (type == void.class) {
      return null;
    } else if (type == String.class) {
      return text;
    }
    return SAMPLES.containsKey(type) ? SAMPLES.get(type) : Mockito.mock(type);
  }
}
