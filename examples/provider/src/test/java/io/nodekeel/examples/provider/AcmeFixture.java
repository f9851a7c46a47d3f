package io.nodekeel.examples.provider;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import io.nodekeel.api.config.Settings;
import io.nodekeel.api.provider.CloudProvider;
import io.nodekeel.api.provider.ProviderCatalog;
import io.nodekeel.api.provider.ProviderContext;
import io.nodekeel.api.provider.StateStore;
import io.nodekeel.examples.provider.AcmeClient.Pool;
import io.nodekeel.testkit.contract.CloudFixture;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Acme's side of the contract suite, which skips the faults that {@link #inject} declines. */
final class AcmeFixture implements CloudFixture {
  private final Path folder;
  private final List<String> pools = new ArrayList<>();
  private final StateStore store = StateStore.inMemory();

  AcmeFixture(Path folder) {
    this.folder = folder;
  }

  @Override
  public String addGroup(int minSize, int maxSize) {
    String name = "pool-" + pools.size();
    pools.add(name);
    append(name, "min=" + minSize + "\nmax=" + maxSize);
    return name;
  }

  /** Finds the provider by its name, as a host would. */
  @Override
  public CloudProvider connect() {
    Settings settings = Settings.of(Map.of("folder", folder.toString()));
    return ProviderCatalog.discover(getClass().getClassLoader())
        .factory("acme")
        .create(ProviderContext.of(settings, Clock.systemUTC(), Runnable::run, store));
  }

  /** Acme's changes take no time. */
  @Override
  public void elapse(Duration time) {}

  @Override
  public int targetSize(String groupId) {
    return pool(groupId).size();
  }

  @Override
  public Set<String> instances(String groupId) {
    return Set.copyOf(pool(groupId).machines());
  }

  @Override
  public boolean inject(Fault fault) {
    if (fault != Fault.NO_NEW_INSTANCES) {
      return false;
    }
    pools.forEach(name -> append(name, "sold-out=true"));
    return true;
  }

  @Override
  public void heal() {
    pools.forEach(name -> append(name, "sold-out=false"));
  }

  private Pool pool(String name) {
    try {
      return new AcmeClient(folder).pool(name);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void append(String name, String properties) {
    try {
      Files.writeString(folder.resolve(name + ".pool"), properties + "\n", CREATE, APPEND);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
