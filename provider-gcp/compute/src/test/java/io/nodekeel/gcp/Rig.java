package io.nodekeel.gcp;

import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.api.config.Settings;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.CloudProvider;
import io.nodekeel.api.provider.CloudProviderFactory;
import io.nodekeel.api.provider.Deletion;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.api.provider.ProviderContext;
import io.nodekeel.api.provider.Resize;
import io.nodekeel.api.provider.StateStore;
import io.nodekeel.gcp.emulator.Call;
import io.nodekeel.gcp.emulator.ComputeEmulator;
import io.nodekeel.gcp.emulator.GroupDefinition;
import io.nodekeel.gcp.internal.GcpProviderFactory;
import io.nodekeel.testkit.contract.ManualClock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Executor;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.function.Executable;

/** An emulator on a manual clock, and providers for it. */
final class Rig implements AutoCloseable {
  final ManualClock clock = new ManualClock(Instant.parse("2026-01-01T00:00:00Z"));
  final ComputeEmulator compute = ComputeEmulator.start(clock);
  final Map<String, String> settings = new HashMap<>();
  Executor executor = Runnable::run;
  private final List<CloudProvider> providers = new ArrayList<>();

  Rig() {
    compute
        .providerSettings()
        .forEach((key, value) -> settings.put(key.replace("provider.", ""), value));
    settings.remove("name");
  }

  static Resize resize(int from, int to) {
    return Resize.of(from, to, UUID.randomUUID().toString());
  }

  static Deletion deletion(String... providerIds) {
    return Deletion.of(List.of(providerIds), UUID.randomUUID().toString());
  }

  static void assertFails(CloudError.Kind kind, String words, Executable call) {
    CloudError error = Assertions.assertThrows(CloudException.class, call).error();
    assertThat(error.kind()).as(error.message()).isEqualTo(kind);
    assertThat(error.message()).contains(words);
  }

  String add(GroupDefinition definition, int min, int max) {
    String id = compute.addGroup(definition);
    settings.put("groups." + id + ".min-size", Integer.toString(min));
    settings.put("groups." + id + ".max-size", Integer.toString(max));
    return id;
  }

  NodeGroup manage(GroupDefinition definition) throws CloudException {
    return reconnect(add(definition, 0, 2000));
  }

  /** The group as a new process sees it. */
  NodeGroup reconnect(String id) throws CloudException {
    return connect().nodeGroups().stream()
        .filter(group -> group.id().equals(id))
        .findFirst()
        .orElseThrow();
  }

  CloudProvider connect() {
    CloudProviderFactory factory = new GcpProviderFactory();
    Settings own = Settings.of(settings);
    own.validate(factory.settings());
    CloudProvider provider =
        factory.create(ProviderContext.of(own, clock, executor, StateStore.inMemory()));
    providers.add(provider);
    return provider;
  }

  /** Long enough for a VM to boot or go. */
  GroupState later(NodeGroup group) throws CloudException {
    clock.advance(Duration.ofMinutes(1));
    return group.refresh();
  }

  /** Long enough for all that the provider looks up every few minutes to be read again. */
  GroupState muchLater(NodeGroup group) throws CloudException {
    clock.advance(Duration.ofMinutes(20));
    return group.refresh();
  }

  List<Call> changes() {
    return compute.takeCalls().stream().filter(Call::isChange).toList();
  }

  @Override
  public void close() {
    providers.forEach(CloudProvider::close);
    compute.close();
  }
}
