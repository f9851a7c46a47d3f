package io.nodekeel.benchmarks.live;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.PodSpecBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.apps.ReplicaSet;
import io.fabric8.kubernetes.api.model.apps.ReplicaSetBuilder;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.PodShape;
import java.util.Map;

/** The Kubernetes objects of a scenario's pods. */
final class Workloads {
  private Workloads() {}

  static ReplicaSet replicaSet(String name, PodShape shape, int replicas) {
    return new ReplicaSetBuilder()
        .withNewMetadata()
        .withName(name)
        .endMetadata()
        .withNewSpec()
        .withReplicas(replicas)
        .withNewSelector()
        .addToMatchLabels("app", name)
        .endSelector()
        .withNewTemplate()
        .withNewMetadata()
        .addToLabels("app", name)
        .endMetadata()
        .withSpec(spec(shape))
        .endTemplate()
        .endSpec()
        .build();
  }

  /** A pod that the ReplicaSet named {@code app} would adopt. */
  static Pod pod(String name, String app, PodShape shape) {
    return new PodBuilder()
        .withNewMetadata()
        .withName(name)
        .addToLabels("app", app)
        .endMetadata()
        .withSpec(spec(shape))
        .build();
  }

  /** With no grace period an evicted pod goes at once, so no kubelet is needed. */
  private static PodSpec spec(PodShape shape) {
    int gpus = shape.gpus().devices();
    return new PodSpecBuilder()
        .withTerminationGracePeriodSeconds(0L)
        .addNewContainer()
        .withName("main")
        .withImage("none")
        .withNewResources()
        .addToRequests("cpu", new Quantity(shape.requests().cpuMillis() + "m"))
        .addToRequests("memory", new Quantity(Long.toString(shape.requests().memoryBytes())))
        .withLimits(
            gpus == 0 ? Map.of() : Map.of(GpuRequest.NVIDIA, new Quantity(Integer.toString(gpus))))
        .endResources()
        .endContainer()
        .build();
  }
}
