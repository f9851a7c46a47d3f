package io.nodekeel.simulator.internal.cloud;

import com.google.common.collect.Lists;
import io.nodekeel.api.config.ConfigException;
import io.nodekeel.api.config.Spelling;
import io.nodekeel.api.provider.CapacityType;
import io.nodekeel.api.provider.CloudProvider;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.simulator.internal.workload.GroupSpec;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** A cloud in memory. It has no timers: what it shows follows from the clock. Thread-safe. */
public final class SimulatedCloud implements CloudProvider {
  private final Clock clock;
  private final Instant createdAt;
  private final List<SimulatedGroup> groups = new CopyOnWriteArrayList<>();
  private final List<Outage> outages = new CopyOnWriteArrayList<>();
  private final List<Machine.Observer> observers = new CopyOnWriteArrayList<>();
  private final AtomicInteger serial = new AtomicInteger();
  private final CloudAgenda agenda = new CloudAgenda();

  public SimulatedCloud(Clock clock) {
    this.clock = clock;
    createdAt = clock.instant();
  }

  /** Adds a group, which starts empty. */
  public SimulatedGroup addGroup(GroupSpec spec) {
    SimulatedGroup group = new SimulatedGroup(spec, this);
    groups.add(group);
    return group;
  }

  /**
   * Adds a booted machine, named as this cloud names them. One of a group that is not here is left
   * out.
   *
   * @param registeredAt when its node registered, which tells whether it predates an image
   */
  public void addRunning(String name, Instant registeredAt) {
    int hyphen = name.lastIndexOf('-');
    serial.accumulateAndGet(Integer.parseInt(name.substring(hyphen + 1)), Math::max);
    groups.stream()
        .filter(group -> group.id().equals(name.substring(0, hyphen)))
        .forEach(
            group ->
                group.addRunning(
                    new Machine(
                        name, group.spec(), registeredAt.minus(group.spec().boot()), true)));
  }

  public void addOutage(Outage outage) {
    outages.add(outage);
  }

  /**
   * Adds an event for a group that has been added.
   *
   * @throws ConfigException if the event cannot befall any such group
   */
  public synchronized void addEvent(CloudEvent event) {
    List<String> names = Lists.transform(groups(), SimulatedGroup::id);
    if (!names.contains(event.group())) {
      throw new ConfigException(
          "setting 'provider.events': there is no node group '"
              + event.group()
              + "'"
              + Spelling.suggestion(event.group(), names));
    }
    SimulatedGroup group = groups.get(names.indexOf(event.group()));
    if (event.kind() == CloudEvent.Kind.PREEMPTION
        && group.spec().capacityType() != CapacityType.SPOT) {
      throw new ConfigException(
          "setting 'provider.events': group '"
              + event.group()
              + "' cannot be preempted, since its capacity_type is not spot");
    }
    new CloudEventRunner(event, group, this, agenda)
        .schedule(event.at().resolve(createdAt), event.times());
  }

  /**
   * Carries out the events that are due, as every listing does first.
   *
   * @return when the next is due
   */
  public synchronized Optional<Instant> catchUp() {
    agenda.runUntil(now());
    return agenda.next();
  }

  public void observe(Machine.Observer observer) {
    observers.add(observer);
  }

  public List<SimulatedGroup> groups() {
    return List.copyOf(groups);
  }

  public List<Outage> outages() {
    return List.copyOf(outages);
  }

  @Override
  public List<NodeGroup> nodeGroups() {
    return List.copyOf(groups);
  }

  Instant createdAt() {
    return createdAt;
  }

  Instant now() {
    return clock.instant();
  }

  boolean suffers(String group, Outage.Kind kind) {
    Duration time = Duration.between(createdAt, now());
    return outages.stream().anyMatch(outage -> outage.kind() == kind && outage.covers(group, time));
  }

  Machine newMachine(GroupSpec group) {
    return new Machine(
        group.name() + "-" + serial.incrementAndGet(),
        group,
        now(),
        !suffers(group.name(), Outage.Kind.NEVER_REGISTERS));
  }

  void tell(Consumer<Machine.Observer> news) {
    observers.forEach(news);
  }

  boolean isElsewhere(String providerId, SimulatedGroup asking) {
    return groups.stream().anyMatch(group -> !group.equals(asking) && group.holds(providerId));
  }
}
