package io.nodekeel.engine;

import static io.nodekeel.engine.Shapes.G8;
import static io.nodekeel.engine.Shapes.gpus;
import static io.nodekeel.engine.World.assertReason;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nodekeel.api.cluster.CapacityRequest;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.config.ConfigException;
import io.nodekeel.api.config.Setting;
import io.nodekeel.api.policy.ClusterSnapshot;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.policy.ScalingPlan;
import io.nodekeel.api.policy.ScalingPolicy;
import io.nodekeel.api.policy.ScalingPolicyFactory;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Policies that are found on the class path, and that wrap the default one. */
class PolicyPluginTest {
  private static final Setting<Integer> NODES =
      Setting.integer("nodes", "Spare nodes.", 0).withDefault("1");
  private static final Setting<String> TOKEN = Setting.secret("token", "A secret.");

  @TempDir private Path classPath;
  private final World world = new World();
  private final FakeGroup group = world.group("a", G8).price(10);

  /** Keeps room for whole-node pods, and counts its passes. */
  public static class Spare implements ScalingPolicyFactory {
    @Override
    public String name() {
      return "Spare";
    }

    @Override
    public List<Setting<?>> settings() {
      return List.of(NODES, TOKEN);
    }

    @Override
    public ScalingPolicy create(Context host) {
      host.settings()
          .find(TOKEN)
          .ifPresent(
              token -> {
                throw new IllegalStateException("bad token " + token);
              });
      CapacityRequest request = spare(host.settings().get(NODES));
      return (snapshot, context) ->
          host.defaultPolicy().plan(snapshot.withCapacityRequest(request), context).toBuilder()
              .memory(context.memory(Integer.class).orElse(0) + 1)
              .build();
    }
  }

  public static final class Namesake extends Spare {}

  public static final class Impostor extends Spare {
    @Override
    public String name() {
      return "default";
    }
  }

  @Test
  void aPlugInIsNamedInTheSettingsAndItsDemandIsKeptWithinTheLimits() throws IOException {
    world.set("policy", "spare").set("policies.spare.nodes", 3).set("limits.max-cost-per-hour", 20);

    PassResult result = builder(Spare.class).build().step();

    assertThat(result.refusals()).isEmpty();
    assertThat(group.target).isEqualTo(2);
    assertReason(result.plan().capacityRequests().get("spare"), Reason.Code.CLUSTER_LIMIT);
  }

  @Test
  void addedDemandKeepsItsNodeAndTheWrappedPolicyHasTheUsersSettings() throws IOException {
    world.set("policy", "spare").set("scale-up.batch-delay", "1h");
    String spare = group.addNode();
    world.pend(2, Shapes.cpus(96), pod -> pod.createdAt(world.now));
    Autoscaler autoscaler = builder(Spare.class).build();

    assertThat(autoscaler.step().plan().waitingPods().values())
        .extracting(Reason::code)
        .contains(Reason.Code.BATCHING);

    world.cluster.pending.clear();
    autoscaler.step();
    world.now = world.now.plus(Duration.ofDays(1));
    assertReason(autoscaler.step().plan().keptNodes().get(spare), Reason.Code.WARM_SPARE, "spare");
  }

  @Test
  void aWrapperAndTheWrappedPolicyEachKeepTheirMemory() {
    ScalingPolicy inner =
        (snapshot, context) ->
            ScalingPlan.builder()
                .memory(context.memory(String.class).orElse("") + "x")
                .revisitAt(context.now())
                .build();
    world.policy =
        (snapshot, context) ->
            inner.plan(snapshot, context).toBuilder()
                .memory(-1)
                .memory(context.memory(Integer.class).orElse(0) + 1)
                .build();

    world.step();
    ScalingPlan second = world.step().plan();

    assertThat(second.memory(String.class)).contains("xx");
    assertThat(second.memory(Integer.class)).contains(2);
    assertThat(second.memory()).contains(2);
  }

  @Test
  void aRequestCannotBeAddedTwice() {
    ClusterSnapshot once = world.autoscaler().plan().snapshot().withCapacityRequest(spare(1));

    assertThatThrownBy(() -> once.withCapacityRequest(spare(2)))
        .hasMessage("two capacity requests are called spare");
  }

  @Test
  void aMistypedNameOrKeyIsRefused() throws IOException {
    world.set("policy", "spar");
    assertThatThrownBy(builder(Spare.class)::build)
        .hasMessageEndingWith("must be default, classic, classic-price or spare");

    world.set("policy", "default").set("policies.spare.node", 1);
    assertThatThrownBy(builder(Spare.class)::build).hasMessageContaining("'policies.spare.nodes'");
  }

  @Test
  void plugInsThatCannotBeUsedAreNamed() throws IOException {
    world.set("policy", "spare");

    assertThatThrownBy(builder(Spare.class, Namesake.class, Impostor.class)::build)
        .isInstanceOf(ConfigException.class)
        .hasMessageContainingAll(
            "Namesake share the policy name 'spare'", "'default' is a built-in policy");
  }

  @Test
  void aFactoryThatFailsShowsNoSecret() throws IOException {
    world.set("policy", "spare").set("policies.spare.token", "hunter2hunter2");

    assertThatThrownBy(builder(Spare.class)::build)
        .isInstanceOf(ConfigException.class)
        .hasNoCause()
        .hasMessageContainingAll("the policy 'spare' cannot be created", "bad token [secret]");
  }

  private static CapacityRequest spare(int nodes) {
    return new CapacityRequest(
        "spare",
        CapacityRequest.Kind.BUFFER,
        IntStream.range(0, nodes)
            .mapToObj(i -> Pod.builder("spare-" + i, gpus(8)).build())
            .toList());
  }

  private Autoscaler.Builder builder(Class<?>... factories) throws IOException {
    Path services = Files.createDirectories(classPath.resolve("META-INF/services"));
    Files.write(
        services.resolve(ScalingPolicyFactory.class.getName()),
        Stream.of(factories).map(Class::getName).toList());
    return world
        .builder()
        .classLoader(
            new URLClassLoader(new URL[] {classPath.toUri().toURL()}, getClass().getClassLoader()));
  }
}
