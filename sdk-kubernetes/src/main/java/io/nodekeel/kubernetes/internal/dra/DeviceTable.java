package io.nodekeel.kubernetes.internal.dra;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.primitives.ImmutableIntArray;
import io.nodekeel.api.cluster.Device;
import io.nodekeel.kubernetes.internal.cel.Verdict;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * One list of devices, numbered for the search, with what each selector made of it. Thread-safe.
 */
final class DeviceTable {

  private static final int MOST_SELECTORS = 256;

  /** By the identity of the list, and only while that is in use. Results never depend on it. */
  private static final LoadingCache<List<Device>, DeviceTable> TABLES =
      CacheBuilder.newBuilder().weakKeys().build(CacheLoader.from(DeviceTable::new));

  /**
   * What a selector makes of the devices.
   *
   * @param candidates those that it matches or fails on, in order
   * @param failures why, for those that it fails on
   */
  record Selection(ImmutableIntArray candidates, ImmutableMap<Integer, String> failures) {}

  /** A copy, since the list itself would keep its own entry alive. */
  private final Device[] devices;

  private final Map<String, Integer> numbers = new HashMap<>();

  /** For each device, the number of each of its counters. */
  private final int[][] counters;

  private final List<BigDecimal> totals = new ArrayList<>();
  private final Map<DeviceSelector, Selection> selections = new ConcurrentHashMap<>(4);

  private DeviceTable(List<Device> listed) {
    devices = listed.toArray(Device[]::new);
    counters = new int[devices.length][];
    Map<List<String>, Integer> counterNumbers = new HashMap<>();
    for (int i = 0; i < devices.length; i++) {
      Device device = devices[i];
      numbers.put(device.id(), i);
      counters[i] =
          device.counters().stream()
              .mapToInt(
                  counter ->
                      counterNumbers.computeIfAbsent(
                          List.of(device.driver(), counter.set(), counter.name()),
                          any -> {
                            totals.add(counter.total());
                            return totals.size() - 1;
                          }))
              .toArray();
    }
  }

  static DeviceTable of(ImmutableList<Device> devices) {
    return TABLES.getUnchecked(devices);
  }

  int size() {
    return devices.length;
  }

  Device device(int number) {
    return devices[number];
  }

  /** Negative if there is none. */
  int numberOf(String id) {
    return numbers.getOrDefault(id, -1);
  }

  /** The number of the device's counter at this position. */
  int counter(int device, int position) {
    return counters[device][position];
  }

  BigDecimal[] totals() {
    return totals.toArray(BigDecimal[]::new);
  }

  Selection selection(DeviceSelector selector) {
    if (selections.size() >= MOST_SELECTORS) {
      selections.clear();
    }
    return selections.computeIfAbsent(selector, this::select);
  }

  private Selection select(DeviceSelector selector) {
    ImmutableIntArray.Builder candidates = ImmutableIntArray.builder();
    ImmutableMap.Builder<Integer, String> failures = ImmutableMap.builder();
    for (int i = 0; i < devices.length; i++) {
      Verdict verdict = selector.verdict(devices[i]);
      if (verdict.failure() != null) {
        failures.put(i, verdict.failure());
      }
      if (verdict.failure() != null || verdict.matches()) {
        candidates.add(i);
      }
    }
    return new Selection(candidates.build(), failures.buildOrThrow());
  }
}
