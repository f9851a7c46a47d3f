package io.nodekeel.gcp.internal.api;

import static com.google.common.base.Strings.nullToEmpty;
import static io.nodekeel.api.provider.CloudError.Kind.NOT_FOUND;
import static io.nodekeel.api.provider.CloudError.Kind.TRANSIENT;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.cloud.compute.v1.GetGlobalOperationRequest;
import com.google.cloud.compute.v1.GetRegionOperationRequest;
import com.google.cloud.compute.v1.GetZoneOperationRequest;
import com.google.cloud.compute.v1.ListRegionOperationsRequest;
import com.google.cloud.compute.v1.ListZoneOperationsRequest;
import com.google.cloud.compute.v1.Operation;
import com.google.cloud.compute.v1.OperationList;
import com.google.cloud.compute.v1.stub.GlobalOperationsStub;
import com.google.cloud.compute.v1.stub.HttpJsonGlobalOperationsStub;
import com.google.cloud.compute.v1.stub.HttpJsonRegionOperationsStub;
import com.google.cloud.compute.v1.stub.HttpJsonZoneOperationsStub;
import com.google.cloud.compute.v1.stub.RegionOperationsStub;
import com.google.cloud.compute.v1.stub.ZoneOperationsStub;
import com.google.common.collect.EvictingQueue;
import com.google.common.collect.Queues;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Sends changes, and follows their operations for a few seconds. Thread-safe. */
final class Operations {
  private static final int POLLS = 7;
  private static final String UNFINISHED = "status != DONE";
  private static final int REMEMBERED_FAILURES = 1000;
  private static final Pattern LINK =
      Pattern.compile("projects/([^/]+)/(?:(zones|regions)/([^/]+)|global)/operations/([^/]+)");

  private final Transport transport;
  private final Duration pause;
  private final Transport.Stub<ZoneOperationsStub> zonal;
  private final Transport.Stub<RegionOperationsStub> regional;
  private final Transport.Stub<GlobalOperationsStub> global;

  /** Compute ignores a request ID that it has seen, so one whose operation failed is used up. */
  private final Queue<String> spent =
      Queues.synchronizedQueue(EvictingQueue.create(REMEMBERED_FAILURES));

  @FunctionalInterface
  interface Change {
    Operation send(String requestId) throws CloudException;
  }

  Operations(Transport transport, Duration pause) {
    this.transport = transport;
    this.pause = pause;
    zonal = transport.stub(ZoneOperationsStub.class, HttpJsonZoneOperationsStub::create);
    regional = transport.stub(RegionOperationsStub.class, HttpJsonRegionOperationsStub::create);
    global = transport.stub(GlobalOperationsStub.class, HttpJsonGlobalOperationsStub::create);
  }

  /**
   * Returns once the operation has succeeded. One that is still running is a transient error: the
   * caller repeats the intent, whose request ID then leads to the same operation. So nothing has to
   * be stored, and no failure goes unseen.
   */
  void run(String intent, Change change) throws CloudException {
    run(intent, change, operation -> {});
  }

  /** Shows {@code observer} each state of the operation. */
  void run(String intent, Change change, Consumer<Operation> observer) throws CloudException {
    String requestId = idOf(intent);
    while (spent.contains(requestId)) {
      requestId = idOf(requestId);
    }
    Operation operation = change.send(requestId);
    observer.accept(operation);
    for (int poll = 0; operation.getStatus() != Operation.Status.DONE; poll++) {
      if (poll == POLLS) {
        throw new CloudException(
            TRANSIENT, "operation " + operation.getName() + " is still running");
      }
      sleep(pause.multipliedBy(poll));
      try {
        operation = read(operation);
      } catch (CloudException e) {
        // Whatever kept the operation from being read, the change may have been made.
        throw e.error().kind().isRetryable()
            ? e
            : new CloudException(TRANSIENT, e.error().message());
      }
      observer.accept(operation);
    }
    Optional<CloudError> failure = Failures.of(operation);
    if (failure.isPresent()) {
      spent.add(requestId);
      throw new CloudException(
          failure.get().kind(),
          failure.get().message() + " (operation " + operation.getName() + ")");
    }
  }

  /** One that cannot be read may still be running. Compute forgets only those that are done. */
  boolean isOver(Operation operation) {
    try {
      return read(operation).getStatus() == Operation.Status.DONE;
    } catch (CloudException e) {
      return e.error().kind() == NOT_FOUND;
    }
  }

  /** The unfinished operations on a group, whoever began them. */
  List<Operation> runningOn(GroupName group) throws CloudException {
    Location place = group.location();
    String action = "list the operations in " + place.name();
    var inZone =
        ListZoneOperationsRequest.newBuilder()
            .setProject(place.project())
            .setZone(place.name())
            .setFilter(UNFINISHED);
    var inRegion =
        ListRegionOperationsRequest.newBuilder()
            .setProject(place.project())
            .setRegion(place.name())
            .setFilter(UNFINISHED);
    Transport.PageReader<OperationList> pages =
        token ->
            place.isZone()
                ? transport.call(
                    action,
                    zonal.get().listCallable(),
                    (token.isEmpty() ? inZone : inZone.setPageToken(token)).build())
                : transport.call(
                    action,
                    regional.get().listCallable(),
                    (token.isEmpty() ? inRegion : inRegion.setPageToken(token)).build());
    return Transport.readAll(pages, OperationList::getItemsList, OperationList::getNextPageToken)
        .stream()
        .filter(operation -> Links.path(operation.getTargetLink()).equals(group.path()))
        .toList();
  }

  private Operation read(Operation operation) throws CloudException {
    Matcher link = LINK.matcher(Links.path(operation.getSelfLink()));
    if (!link.matches()) {
      throw new CloudException(TRANSIENT, "operation " + operation.getName() + " has no link");
    }
    String action = "read operation " + operation.getName();
    String project = link.group(1);
    String name = link.group(4);
    return switch (nullToEmpty(link.group(2))) {
      case "zones" ->
          transport.call(
              action,
              zonal.get().getCallable(),
              GetZoneOperationRequest.newBuilder()
                  .setProject(project)
                  .setZone(link.group(3))
                  .setOperation(name)
                  .build());
      case "regions" ->
          transport.call(
              action,
              regional.get().getCallable(),
              GetRegionOperationRequest.newBuilder()
                  .setProject(project)
                  .setRegion(link.group(3))
                  .setOperation(name)
                  .build());
      default ->
          transport.call(
              action,
              global.get().getCallable(),
              GetGlobalOperationRequest.newBuilder()
                  .setProject(project)
                  .setOperation(name)
                  .build());
    };
  }

  private static String idOf(String intent) {
    return UUID.nameUUIDFromBytes(intent.getBytes(UTF_8)).toString();
  }

  private static void sleep(Duration time) throws CloudException {
    try {
      TimeUnit.NANOSECONDS.sleep(time.toNanos());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CloudException(TRANSIENT, "interrupted while waiting for an operation");
    }
  }
}
