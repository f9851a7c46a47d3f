package io.nodekeel.kubernetes.internal.dra;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.collect.ImmutableList.toImmutableList;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.primitives.ImmutableIntArray;
import io.nodekeel.api.cluster.Device;
import io.nodekeel.api.cluster.DeviceAllocation;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Chooses devices on one node for all claims of a pod, by the depth-first search of kube-scheduler:
 * the first solution wins. Used once.
 */
final class Allocator {

  private static final int MOST_DEVICES_OF_A_CLAIM = 32;

  /** The scheduler gives up after a time. Counting steps instead makes results repeat. */
  private static final int MOST_STEPS = 50_000;

  private record Choice(
      int claim, DeviceRequest request, int device, DeviceAllocation allocation) {}

  private final DeviceTable table;
  private final DeviceLedger ledger;
  private final List<PodClaims.Claim> claims;
  private final List<Choice> chosen = new ArrayList<>();
  private int steps;

  private Allocator(DeviceTable table, List<DeviceAllocation> taken, List<PodClaims.Claim> claims) {
    this.table = table;
    this.claims = claims;
    ledger = new DeviceLedger(table, taken);
  }

  /** Throws {@link IllegalArgumentException} where the scheduler would end with an error. */
  static Optional<ImmutableList<DeviceAllocation>> allocate(
      ImmutableList<Device> devices, List<DeviceAllocation> taken, List<PodClaims.Claim> claims) {
    Allocator allocator = new Allocator(DeviceTable.of(devices), taken, claims);
    return allocator.isWorthSearching() && allocator.serve(0, 0)
        ? Optional.of(
            allocator.chosen.stream()
                .filter(choice -> !choice.request().adminAccess())
                .map(Choice::allocation)
                .collect(toImmutableList()))
        : Optional.empty();
  }

  /** Requests that need more devices between them than there are would be tried in every order. */
  private boolean isWorthSearching() {
    BitSet free = new BitSet();
    long needed = 0;
    for (PodClaims.Claim claim : claims) {
      for (List<DeviceRequest> alternatives : claim.spec().requests()) {
        for (DeviceRequest request : alternatives) {
          DeviceTable.Selection selection = table.selection(request.selector());
          if (request.count() == DeviceRequest.ALL) {
            // The scheduler lists these before it searches.
            selection.candidates().forEach(device -> checkEvaluated(selection, device));
          } else if (alternatives.size() == 1
              && !request.adminAccess()
              && selection.failures().isEmpty()
              && selection.candidates().stream()
                  .noneMatch(device -> table.device(device).shareable())) {
            needed += request.count();
            selection.candidates().forEach(device -> free.set(device, !ledger.isOwned(device)));
          }
        }
      }
    }
    return needed <= free.cardinality();
  }

  /** Serves this request and all that follow it. On failure nothing has changed. */
  private boolean serve(int claim, int request) {
    if (claim == claims.size()) {
      return true;
    }
    List<ImmutableList<DeviceRequest>> requests = claims.get(claim).spec().requests();
    if (request == requests.size()) {
      return serve(claim + 1, 0);
    }
    for (DeviceRequest alternative : requests.get(request)) {
      ImmutableIntArray candidates = candidates(claim, alternative);
      int count =
          alternative.count() == DeviceRequest.ALL ? candidates.length() : alternative.count();
      if (count > 0
          && count <= MOST_DEVICES_OF_A_CLAIM - chosenFor(claim)
          && choose(claim, request, alternative, candidates, count)) {
        return true;
      }
    }
    return false;
  }

  /** For {@code All}, the devices that it must get; otherwise those that it might get now. */
  private ImmutableIntArray candidates(int claim, DeviceRequest request) {
    DeviceTable.Selection selection = table.selection(request.selector());
    ImmutableIntArray.Builder found = ImmutableIntArray.builder();
    selection
        .candidates()
        .forEach(
            device -> {
              boolean keep =
                  request.count() == DeviceRequest.ALL
                      ? allocation(claim, request, device) != null
                      : isOpen(claim, request, device)
                          && (selection.failures().containsKey(device)
                              || (ledger.hasCounters(device)
                                  && request.tolerates(table.device(device))));
              if (keep) {
                found.add(device);
              }
            });
    return found.build();
  }

  /** Takes {@code missing} more of the candidates, and then serves the requests that follow. */
  private boolean choose(
      int claim, int position, DeviceRequest request, ImmutableIntArray candidates, int missing) {
    if (missing == 0) {
      return serve(claim, position + 1);
    }
    DeviceTable.Selection selection = table.selection(request.selector());
    for (int i = 0; i < candidates.length(); i++) {
      checkArgument(++steps <= MOST_STEPS, "they allow too many combinations of devices");
      int device = candidates.get(i);
      checkEvaluated(selection, device);
      DeviceAllocation allocation =
          candidates.length() - i >= missing ? allocation(claim, request, device) : null;
      if (allocation == null
          || !isOpen(claim, request, device)
          || !ledger.hasCounters(device)
          || !request.tolerates(table.device(device))) {
        continue;
      }
      if (!meetsConstraints(claim, request, table.device(device))) {
        checkArgument(
            request.count() != DeviceRequest.ALL,
            "a request for all devices breaks its claim's constraints");
        continue;
      }
      chosen.add(new Choice(claim, request, device, allocation));
      ledger.book(device, allocation, 1);
      if (choose(
          claim, position, request, candidates.subArray(i + 1, candidates.length()), missing - 1)) {
        return true;
      }
      ledger.book(device, allocation, -1);
      chosen.remove(chosen.size() - 1);
    }
    return false;
  }

  /** Admin access minds no other claim, but its own claim gets no device twice. */
  private boolean isOpen(int claim, DeviceRequest request, int device) {
    return request.adminAccess()
        ? chosen.stream()
            .noneMatch(
                choice ->
                    choice.claim() == claim
                        && choice.device() == device
                        && choice.allocation().exclusive())
        : !ledger.isOwned(device);
  }

  /** Null if the device lacks the capacity. */
  private @Nullable DeviceAllocation allocation(int claim, DeviceRequest request, int number) {
    Device device = table.device(number);
    ImmutableMap<String, BigDecimal> share =
        device.shareable() || !request.capacity().isEmpty()
            ? request
                .consumption(device)
                .filter(wanted -> ledger.hasCapacity(number, wanted))
                .orElse(null)
            : ImmutableMap.of();
    return share == null
        ? null
        : new DeviceAllocation(
            claims.get(claim).sharedAs(),
            device.id(),
            !device.shareable(),
            device.shareable() ? share : ImmutableMap.of());
  }

  private boolean meetsConstraints(int claim, DeviceRequest request, Device device) {
    for (ClaimSpec.Constraint constraint : claims.get(claim).spec().constraints()) {
      if (!constraint.appliesTo(request)) {
        continue;
      }
      Object value = constraint.valueOn(device);
      if (value == null) {
        return false;
      }
      for (Choice other : chosen) {
        if (other.claim() == claim
            && constraint.appliesTo(other.request())
            && value.equals(constraint.valueOn(table.device(other.device())))
                == constraint.distinct()) {
          return false;
        }
      }
    }
    return true;
  }

  private long chosenFor(int claim) {
    return chosen.stream().filter(choice -> choice.claim() == claim).count();
  }

  /** A selector that fails ends the search; it does not just pass the device over. */
  private static void checkEvaluated(DeviceTable.Selection selection, int device) {
    String failure = selection.failures().get(device);
    if (failure != null) {
      throw new IllegalArgumentException(failure);
    }
  }
}
