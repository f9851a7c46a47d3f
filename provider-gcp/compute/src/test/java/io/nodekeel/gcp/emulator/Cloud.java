package io.nodekeel.gcp.emulator;

import com.google.cloud.compute.v1.InstanceGroupManager;
import com.google.cloud.compute.v1.InstanceProperties;
import com.google.cloud.compute.v1.InstanceTemplate;
import com.google.cloud.compute.v1.Items;
import com.google.cloud.compute.v1.Operation;
import java.net.URL;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The resources of one project, and the operations that change them. */
final class Cloud {
  static final String URL =
      "https://www.googleapis.com/compute/v1/projects/" + ComputeEmulator.PROJECT + "/";

  final Map<Delay, Duration> delays = new EnumMap<>(Delay.class);

  /** These two are keyed by path. */
  final Map<String, InstanceTemplate> templates = new TreeMap<>();

  final Map<String, Mig> groups = new TreeMap<>();
  final List<Reservation> reservations = new ArrayList<>();

  Instant now;

  private final Clock clock;
  private final Map<String, Operation.Builder> operations = new HashMap<>();
  private final Map<String, Operation.Builder> byRequestId = new HashMap<>();
  private final List<Pending> pending = new ArrayList<>();
  private long ids;
  private long vmIds;

  private record Pending(Instant due, Operation.Builder operation, Runnable effect) {}

  Cloud(Clock clock) {
    this.clock = clock;
    now = clock.instant();
    for (Delay delay : Delay.values()) {
      delays.put(delay, Duration.ofSeconds(delay.defaultSeconds));
    }
  }

  static String last(String link) {
    return link.substring(link.lastIndexOf('/') + 1);
  }

  long nextId() {
    return ++ids;
  }

  long nextVmId() {
    return ++vmIds;
  }

  Instant after(Delay delay) {
    return now.plus(delays.get(delay));
  }

  static String timestamp(Instant time) {
    return DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(time.atOffset(ZoneOffset.ofHours(-8)));
  }

  void catchUp() {
    Instant end = clock.instant();
    for (Pending next : List.copyOf(pending)) {
      if (!next.due().isAfter(end)) {
        pending.remove(next);
        moveTo(next.due());
        finish(next);
      }
    }
    moveTo(end);
  }

  private void moveTo(Instant time) {
    now = time.isAfter(now) ? time : now;
    groups.values().forEach(group -> group.catchUp(now));
  }

  private static void finish(Pending next) {
    Operation.Builder operation = next.operation().setStatus(Operation.Status.DONE);
    try {
      next.effect().run();
    } catch (Refusal refusal) {
      operation.getErrorBuilder().addErrors(refusal.asError());
      if (refusal.status != 0) {
        operation.setHttpErrorStatusCode(refusal.status).setHttpErrorMessage("FAILED");
      }
    }
  }

  /** Starts an operation, unless the request ID has one. */
  Operation begin(String scope, String target, String type, String requestId, Runnable effect) {
    if (byRequestId.containsKey(requestId)) {
      return byRequestId.get(requestId).build();
    }
    String name = "operation-" + nextId();
    String path = scope + "/operations/" + name;
    Operation.Builder operation =
        Operation.newBuilder()
            .setName(name)
            .setSelfLink(URL + path)
            .setTargetLink(URL + target)
            .setOperationType(type)
            .setStatus(Operation.Status.RUNNING);
    if (!requestId.isEmpty()) {
      Refusal.unless(
          requestId.matches("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}"),
          "requestId must be a UUID");
      byRequestId.put(requestId, operation.setClientOperationId(requestId));
    }
    operations.put(path, operation);
    pending.add(new Pending(after(Delay.OPERATION), operation, effect));
    return operation.build();
  }

  List<Operation> unfinishedOperations(String scope) {
    return pending.stream()
        .map(next -> next.operation().build())
        .filter(operation -> operation.getSelfLink().startsWith(URL + scope + "/"))
        .toList();
  }

  Operation operation(String path) {
    return find(operations, path).build();
  }

  InstanceTemplate template(String link) {
    return find(templates, link.replaceFirst(".*projects/" + ComputeEmulator.PROJECT + "/", ""));
  }

  Mig group(String path) {
    return find(groups, path);
  }

  void addTemplate(String scope, InstanceTemplate template) {
    String path = scope + "/instanceTemplates/" + template.getName();
    InstanceProperties vm = template.getProperties();
    Refusal.unlessName(template.getName(), 63);
    vm.getTags().getItemsList().forEach(tag -> Refusal.unlessName(tag, 63));
    vm.getLabelsMap()
        .forEach(
            (key, value) ->
                Refusal.unless(
                    key.matches("[a-z][-_a-z0-9]{0,62}") && value.matches("[-_a-z0-9]{0,63}"),
                    "Invalid label " + key));
    for (Items item : vm.getMetadata().getItemsList()) {
      Refusal.unless(
          item.getValue().length() <= 256 << 10,
          "Invalid value for field 'resource.properties.metadata': '" + item.getValue() + "'");
    }
    if (templates.containsKey(path)) {
      throw Refusal.exists(path);
    }
    templates.put(path, template.toBuilder().setId(nextId()).setSelfLink(URL + path).build());
  }

  void deleteTemplate(String path) {
    InstanceTemplate template = template(path);
    if (groups.values().stream().anyMatch(group -> group.uses(template))) {
      throw new Refusal(400, "resourceInUseByAnotherResource", path + " is in use");
    }
    templates.remove(path);
  }

  Mig addGroup(String location, InstanceGroupManager resource) {
    String path = location + "/instanceGroupManagers/" + resource.getName();
    Refusal.unlessName(resource.getName(), 63);
    Refusal.unlessName(resource.getBaseInstanceName(), 58);
    Refusal.unless(resource.hasTargetSize(), "targetSize is required");
    if (groups.containsKey(path)) {
      throw Refusal.exists(path);
    }
    Mig group = new Mig(this, location, resource.toBuilder().setId(nextId()).build());
    groups.put(path, group);
    return group;
  }

  Slot slot(String providerId) {
    return slots().filter(any -> any.providerId().equals(providerId)).findFirst().orElseThrow();
  }

  Stream<Slot> slots() {
    return groups.values().stream().flatMap(group -> group.slots.values().stream());
  }

  private static <T> T find(Map<String, T> resources, String path) {
    return Optional.ofNullable(resources.get(path)).orElseThrow(() -> Refusal.notFound(path));
  }
}
