package io.nodekeel.kubernetes.internal.dra;

import io.nodekeel.api.cluster.Device;
import io.nodekeel.api.cluster.DeviceAllocation;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What is left of a node's devices, counters and capacities during one search. Not thread-safe. */
final class DeviceLedger {

  private final DeviceTable table;

  /** How many claims have each device to themselves, and how many have a share of it. */
  private final int[] owners;

  private final int[] sharers;

  private final BigDecimal[] countersLeft;
  private final Map<Integer, Map<String, BigDecimal>> consumed = new HashMap<>();

  DeviceLedger(DeviceTable table, List<DeviceAllocation> taken) {
    this.table = table;
    owners = new int[table.size()];
    sharers = new int[table.size()];
    countersLeft = table.totals();
    for (DeviceAllocation allocation : taken) {
      int device = table.numberOf(allocation.device());
      if (device >= 0) {
        book(device, allocation, 1);
      }
    }
  }

  boolean isOwned(int device) {
    return owners[device] > 0;
  }

  boolean hasCapacity(int device, Map<String, BigDecimal> wanted) {
    Map<String, BigDecimal> used = consumed.get(device);
    return used == null
        || table.device(device).capacities().entrySet().stream()
            .allMatch(
                capacity ->
                    used.getOrDefault(capacity.getKey(), BigDecimal.ZERO)
                            .add(wanted.getOrDefault(capacity.getKey(), BigDecimal.ZERO))
                            .compareTo(capacity.getValue().amount())
                        <= 0);
  }

  /** A device that is shared already has drawn its counters. */
  boolean hasCounters(int device) {
    List<Device.Counter> counters = table.device(device).counters();
    for (int i = 0; i < counters.size() && sharers[device] == 0; i++) {
      if (counters.get(i).amount().compareTo(countersLeft[table.counter(device, i)]) > 0) {
        return false;
      }
    }
    return true;
  }

  /** Counts the allocation in, or with a negative sign out. */
  void book(int device, DeviceAllocation allocation, int sign) {
    boolean wasFree = owners[device] + sharers[device] == 0;
    (allocation.exclusive() ? owners : sharers)[device] += sign;
    BigDecimal factor = BigDecimal.valueOf(sign);
    if (wasFree || owners[device] + sharers[device] == 0) {
      List<Device.Counter> counters = table.device(device).counters();
      for (int i = 0; i < counters.size(); i++) {
        int counter = table.counter(device, i);
        countersLeft[counter] =
            countersLeft[counter].subtract(counters.get(i).amount().multiply(factor));
      }
    }
    allocation
        .consumed()
        .forEach(
            (name, amount) ->
                consumed
                    .computeIfAbsent(device, any -> new HashMap<>())
                    .merge(name, amount.multiply(factor), BigDecimal::add));
  }
}
