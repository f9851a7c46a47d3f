package io.nodekeel.kubernetes.internal.constraints;

import static com.google.common.base.Strings.emptyToNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Iterables;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ContainerPort;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.PodStatus;
import io.fabric8.kubernetes.api.model.ResourceRequirements;
import io.nodekeel.api.cluster.HostPort;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What a pod takes of its node, as kube-scheduler counts it. */
final class PodRequests {
  private PodRequests() {}

  static ResourceAmounts amounts(PodSpec spec, PodStatus status) {
    ResourceAmounts total = new ResourceAmounts();
    ResourceAmounts initPeak = new ResourceAmounts();
    for (Container container : spec.getInitContainers()) {
      if (isSidecar(container)) {
        total.add(resized(container, status.getInitContainerStatuses(), status));
      } else {
        ResourceAmounts withEarlierSidecars = stated(container.getResources());
        withEarlierSidecars.add(total);
        initPeak.raiseTo(withEarlierSidecars);
      }
    }
    for (Container container : spec.getContainers()) {
      total.add(resized(container, status.getContainerStatuses(), status));
    }
    total.raiseTo(initPeak);
    if (spec.getResources() != null) {
      total.replace(
          ResourceAmounts.of(spec.getResources().getLimits()),
          name -> isPodLevel(name) && !total.has(name));
      total.replace(ResourceAmounts.of(spec.getResources().getRequests()), PodRequests::isPodLevel);
    }
    total.add(ResourceAmounts.of(spec.getOverhead()));
    return total;
  }

  static List<HostPort> hostPorts(PodSpec spec) {
    List<HostPort> taken = new ArrayList<>();
    for (Container container :
        Iterables.concat(
            Iterables.filter(spec.getInitContainers(), PodRequests::isSidecar),
            spec.getContainers())) {
      for (ContainerPort port : container.getPorts()) {
        int number = requireNonNullElse(port.getHostPort(), 0);
        if (number == 0 && Boolean.TRUE.equals(spec.getHostNetwork())) {
          number = requireNonNullElse(port.getContainerPort(), 0);
        }
        if (number > 0) {
          taken.add(
              new HostPort(
                  requireNonNullElse(emptyToNull(port.getProtocol()), "TCP"),
                  requireNonNullElse(emptyToNull(port.getHostIP()), HostPort.ANY_ADDRESS),
                  number));
        }
      }
    }
    return taken;
  }

  private static boolean isSidecar(Container container) {
    return "Always".equals(container.getRestartPolicy());
  }

  private static boolean isPodLevel(String name) {
    return name.equals("cpu") || name.equals("memory") || name.startsWith("hugepages-");
  }

  /** In a pod template the API server has not yet defaulted missing requests to the limits. */
  private static ResourceAmounts stated(@Nullable ResourceRequirements resources) {
    if (resources == null) {
      return new ResourceAmounts();
    }
    ResourceAmounts amounts = ResourceAmounts.of(resources.getLimits());
    amounts.replace(ResourceAmounts.of(resources.getRequests()), name -> true);
    return amounts;
  }

  /** While a container is resized in place, it holds the larger of the old and new amounts. */
  private static ResourceAmounts resized(
      Container container, List<ContainerStatus> statuses, PodStatus pod) {
    for (ContainerStatus status : statuses) {
      if (status.getResources() != null && Objects.equals(status.getName(), container.getName())) {
        ResourceAmounts held =
            isResizeInfeasible(pod) ? new ResourceAmounts() : stated(container.getResources());
        held.raiseTo(ResourceAmounts.of(status.getResources().getRequests()));
        held.raiseTo(ResourceAmounts.of(status.getAllocatedResources()));
        return held;
      }
    }
    return stated(container.getResources());
  }

  private static boolean isResizeInfeasible(PodStatus status) {
    return status.getConditions().stream()
        .anyMatch(
            condition ->
                "PodResizePending".equals(condition.getType())
                    && "Infeasible".equals(condition.getReason()));
  }
}
