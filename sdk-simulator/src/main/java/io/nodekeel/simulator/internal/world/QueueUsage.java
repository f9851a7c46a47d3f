package io.nodekeel.simulator.internal.world;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Queue;
import io.nodekeel.api.cluster.Quota;
import io.nodekeel.api.cluster.Resources;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** The simulated scheduler's own count of what each queue's running pods hold. */
final class QueueUsage {
  private static final double ROUNDING = 1e-6;

  private record Account(String queue, boolean nonPreemptibleOnly) {}

  private final Map<String, Queue> queues;
  private final Map<Account, double[]> held = new HashMap<>();

  QueueUsage(List<Queue> queues) {
    this.queues = Maps.uniqueIndex(queues, Queue::name);
  }

  /** Whether {@code count} more such pods stay within every limit up the tree. */
  boolean admits(Pod pod, int count) {
    double[] wanted = amounts(pod);
    for (Account account : accounts(pod)) {
      Queue queue = requireNonNull(queues.get(account.queue()));
      Quota quota = account.nonPreemptibleOnly() ? queue.nonPreemptibleLimit() : queue.limit();
      double[] limits = {quota.cpuMillis(), quota.memoryBytes(), quota.gpus()};
      double[] inUse = held.getOrDefault(account, new double[limits.length]);
      if (IntStream.range(0, limits.length)
          .anyMatch(i -> wanted[i] > 0 && inUse[i] + count * wanted[i] > limits[i] + ROUNDING)) {
        return false;
      }
    }
    return true;
  }

  void book(Pod pod, int sign) {
    double[] amounts = amounts(pod);
    for (Account account : accounts(pod)) {
      double[] inUse = held.computeIfAbsent(account, key -> new double[amounts.length]);
      Arrays.setAll(inUse, i -> inUse[i] + sign * amounts[i]);
    }
  }

  private List<Account> accounts(Pod pod) {
    List<Account> accounts = new ArrayList<>();
    for (Optional<String> name = pod.queue();
        name.isPresent();
        name = requireNonNull(queues.get(name.get())).parent()) {
      accounts.add(new Account(name.get(), false));
      if (!pod.preemptible()) {
        accounts.add(new Account(name.get(), true));
      }
    }
    return accounts;
  }

  private static double[] amounts(Pod pod) {
    GpuRequest gpus = pod.shape().gpus();
    Resources requests = pod.shape().requests();
    return new double[] {
      (double) requests.cpuMillis(),
      (double) requests.memoryBytes(),
      (double) gpus.devices() * gpus.shareOf(0) / GpuRequest.WHOLE
    };
  }
}
