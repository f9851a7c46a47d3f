package io.nodekeel.nebius.emulator;

import com.google.common.collect.Maps;
import com.google.protobuf.Message;
import com.google.rpc.Status;
import io.nodekeel.nebius.internal.wire.common.Operation;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** The operations and idempotency keys of one API host. */
final class Operations {
  private record Use(Message request, String operationId) {}

  private final Cloud cloud;
  private final Map<String, Operation.Builder> byId = new LinkedHashMap<>();
  private final Map<String, Use> byKey = new HashMap<>();

  Operations(Cloud cloud) {
    this.cloud = cloud;
  }

  /** Makes a change, unless its key is known. */
  Operation once(String key, Message request, Supplier<Operation.Builder> change) {
    Use first = key.isEmpty() || cloud.has(Quirk.KEYS_ARE_FORGOTTEN) ? null : byKey.get(key);
    if (!key.matches("[A-Za-z0-9-]*")
        || (first != null
            && !first.request().equals(request)
            && cloud.has(Quirk.KEY_REUSE_IS_REFUSED))) {
      throw Errors.thrown(
          cloud.errors.badRequest(
              "x-idempotency-key", "is malformed or was used for another request"));
    }
    Operation.Builder operation = first == null ? change.get() : byId.get(first.operationId());
    byKey.putIfAbsent(key, new Use(request, operation.getId()));
    return operation.build();
  }

  Operation.Builder start(String resourceId) {
    Operation.Builder operation =
        Operation.newBuilder()
            .setId(cloud.newId("operation"))
            .setResourceId(resourceId)
            .setCreatedAt(cloud.agenda.timestamp());
    byId.put(operation.getId(), operation);
    return operation;
  }

  void finish(Operation.Builder operation, Status status) {
    if (!operation.hasStatus()) {
      operation.setStatus(status).setFinishedAt(cloud.agenda.timestamp());
    }
  }

  Operation get(String id) {
    return cloud.existing(Maps.filterValues(byId, this::isKept), id).build();
  }

  List<Operation> of(String resourceId) {
    return byId.values().stream()
        .filter(operation -> operation.getResourceId().equals(resourceId) && isKept(operation))
        .map(Operation.Builder::build)
        .toList();
  }

  private boolean isKept(Operation.Builder operation) {
    return !operation.hasStatus() || !cloud.has(Quirk.OPERATIONS_ARE_PURGED);
  }
}
