package io.nodekeel.nebius;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.google.common.collect.Maps;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.CloudProvider;
import io.nodekeel.api.provider.Deletion;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.api.provider.ProviderContext;
import io.nodekeel.api.provider.Resize;
import io.nodekeel.api.provider.StateStore;
import io.nodekeel.nebius.emulator.Call;
import io.nodekeel.nebius.emulator.GroupDefinition;
import io.nodekeel.nebius.emulator.Method;
import io.nodekeel.nebius.emulator.NebiusEmulator;
import io.nodekeel.nebius.internal.NebiusProviderFactory;
import io.nodekeel.testkit.contract.ManualClock;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;

/** An emulator on a manual clock, and providers that share it and one state store. */
final class Rig implements AutoCloseable {
  static final String H100 = "gpu-h100-sxm";
  static final String EIGHT_GPUS = "8gpu-128vcpu-1600gb";

  final ManualClock clock;
  final NebiusEmulator nebius;
  final Map<String, String> settings;
  final Map<String, String> environment = new HashMap<>();
  StateStore store = StateStore.inMemory();
  private final List<CloudProvider> providers = new ArrayList<>();

  Rig() {
    this(NebiusEmulator::start);
  }

  Rig(Function<Clock, NebiusEmulator> start) {
    clock = new ManualClock(Instant.parse("2026-09-01T00:00:00Z"));
    nebius = start.apply(clock);
    settings = nebius.providerSettings();
  }

  static GroupDefinition h100(String name) {
    return GroupDefinition.of(name, H100, EIGHT_GPUS);
  }

  static Resize resize(int from, int to) {
    return Resize.of(from, to, UUID.randomUUID().toString());
  }

  static Deletion deletion(String... providerIds) {
    return Deletion.of(List.of(providerIds), UUID.randomUUID().toString());
  }

  static CloudError errorOf(org.assertj.core.api.ThrowableAssert.ThrowingCallable call) {
    CloudException thrown = catchThrowableOfType(CloudException.class, call);
    assertThat(thrown).as("the call's exception").isNotNull();
    return thrown.error();
  }

  /** Adds a group that is opted in with room for ten nodes, and returns its id. */
  String manage(GroupDefinition definition) {
    String id = nebius.addGroup(definition);
    set("groups." + id + ".max-size", 10);
    return id;
  }

  void set(String key, Object value) {
    settings.put("provider." + key, value.toString());
  }

  void unset(String key) {
    settings.remove("provider." + key);
  }

  CloudProvider connect() {
    NebiusProviderFactory factory = new NebiusProviderFactory(environment);
    Settings own =
        Settings.of(Maps.filterKeys(settings, key -> !key.equals("provider.name")))
            .section("provider");
    own.validate(factory.settings());
    CloudProvider provider = factory.create(ProviderContext.of(own, clock, Runnable::run, store));
    providers.add(provider);
    return provider;
  }

  /** The group in a new provider, as after a restart. */
  NodeGroup connect(String groupId) throws CloudException {
    return connect().nodeGroups().stream()
        .filter(group -> group.id().equals(groupId))
        .findFirst()
        .orElseThrow();
  }

  /** Adds a group that is opted in, and reads it in a new provider. */
  GroupState stateOf(GroupDefinition definition) throws CloudException {
    return connect(manage(definition)).refresh();
  }

  /** Drives the group every ten seconds, as the engine does a busy one. */
  GroupState run(NodeGroup group, Duration time) throws CloudException {
    for (long seconds = 0; seconds < time.toSeconds(); seconds += 10) {
      clock.advance(Duration.ofSeconds(10));
      group.advance();
      group.refresh();
    }
    return group.refresh();
  }

  /** Reads the group after a time in which nothing was called. */
  GroupState readAfter(NodeGroup group, Duration time) throws CloudException {
    clock.advance(time);
    return group.refresh();
  }

  List<String> instances(String groupId) {
    return nebius.group(groupId).instances();
  }

  List<Call> takeChanges() {
    return nebius.takeCalls().stream().filter(Call::isChange).toList();
  }

  List<Call> takeCalls(Method method) {
    return nebius.takeCalls().stream().filter(call -> call.method() == method).toList();
  }

  @Override
  public void close() {
    providers.forEach(CloudProvider::close);
    nebius.close();
  }
}
