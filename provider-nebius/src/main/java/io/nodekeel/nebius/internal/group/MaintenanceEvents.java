package io.nodekeel.nebius.internal.group;

import static com.google.common.collect.ImmutableMap.toImmutableMap;

import com.google.common.collect.Comparators;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.nebius.internal.rpc.BestEffortCache;
import io.nodekeel.nebius.internal.rpc.OptionalApi;
import io.nodekeel.nebius.internal.rpc.Project;
import io.nodekeel.nebius.internal.rpc.Protos;
import io.nodekeel.nebius.internal.wire.compute.MaintenanceEvent;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The project's announced maintenance, which is read only while some instance has any. Thread-safe.
 */
final class MaintenanceEvents {
  private static final Duration LIFETIME = Duration.ofMinutes(1);

  private final Project project;
  private final BestEffortCache<String, Map<String, Instant>> deadlinesByEvent;

  MaintenanceEvents(OptionalApi api, Project project, Clock clock) {
    this.project = project;
    deadlinesByEvent =
        BestEffortCache.lasting(
            "maintenance events", LIFETIME, id -> deadlines(api.activeMaintenance(id)), clock);
  }

  /** When Compute will stop the instance, whatever runs on it. */
  Optional<Instant> deadlineOf(Vm vm) throws CloudException {
    return vm.maintenanceEvent().isEmpty()
        ? Optional.empty()
        : deadlinesByEvent.get(project.id()).map(all -> all.get(vm.maintenanceEvent()));
  }

  /** Throws if the events cannot be read just now. */
  void probe() throws CloudException {
    deadlinesByEvent.lookUp(project.id());
  }

  private static Map<String, Instant> deadlines(List<MaintenanceEvent> events) {
    return events.stream()
        .filter(event -> event.getStatus().hasSlaDeadlineTs())
        .collect(
            toImmutableMap(
                MaintenanceEvent::getId,
                event -> Protos.instant(event.getStatus().getSlaDeadlineTs()),
                Comparators::min));
  }
}
