package io.nodekeel.gcp.machinepool.internal.cluster;

import static io.nodekeel.gcp.machinepool.internal.OptionalFields.or;
import static io.nodekeel.gcp.machinepool.internal.OptionalFields.orEmpty;

import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.nodekeel.gcp.internal.api.Location;
import io.nodekeel.gcp.machinepool.internal.BlockedException;
import java.util.List;
import java.util.Map;

/**
 * What a pool's MachinePool, Cluster and GCPCluster say. Their CRDs are not ours, so they are
 * untyped.
 */
public record Owners(
    GenericKubernetesResource machinePool,
    GenericKubernetesResource cluster,
    GenericKubernetesResource gcpCluster) {
  static final String CLUSTER_NAME = "cluster.x-k8s.io/cluster-name";

  public static String text(GenericKubernetesResource object, Object... path) {
    return object.<Object>get(path) instanceof String text ? text : "";
  }

  public String namespace() {
    return machinePool.getMetadata().getNamespace();
  }

  public String clusterName() {
    return cluster.getMetadata().getName();
  }

  public String project() {
    return text(gcpCluster, "spec", "project");
  }

  public String region() {
    return text(gcpCluster, "spec", "region");
  }

  public String networkProject() {
    return or(text(gcpCluster, "spec", "network", "hostProject"), project());
  }

  public String network() {
    return or(text(gcpCluster, "spec", "network", "name"), "default");
  }

  /** {@code NAMESPACE/NAME} of a Secret; empty for the controller's own credentials. */
  public String credentials() {
    return credentialsOf(gcpCluster);
  }

  public static String credentialsOf(GenericKubernetesResource gcpCluster) {
    String name = text(gcpCluster, "spec", "credentialsRef", "name");
    return name.isEmpty()
        ? ""
        : or(
                text(gcpCluster, "spec", "credentialsRef", "namespace"),
                gcpCluster.getMetadata().getNamespace())
            + "/"
            + name;
  }

  public String endpoint(String service) {
    return text(gcpCluster, "spec", "serviceEndpoints", service);
  }

  public Map<String, String> labels() {
    return orEmpty(gcpCluster.<Map<String, String>>get("spec", "additionalLabels"));
  }

  public List<Map<String, String>> tags() {
    return orEmpty(gcpCluster.<List<Map<String, String>>>get("spec", "resourceManagerTags"));
  }

  public String role() {
    return machinePool.getMetadata().getLabels().containsKey("cluster.x-k8s.io/control-plane")
        ? "control-plane"
        : "node";
  }

  public String kubernetesVersion() {
    return text(machinePool, "spec", "template", "spec", "version");
  }

  public String bootstrapSecret() {
    return text(machinePool, "spec", "template", "spec", "bootstrap", "dataSecretName");
  }

  public int replicas() {
    return machinePool.<Object>get("spec", "replicas") instanceof Number replicas
        ? Math.max(0, replicas.intValue())
        : 1;
  }

  public boolean isAutoscaled() {
    String manager =
        machinePool.getMetadata().getAnnotations().get("cluster.x-k8s.io/replicas-managed-by");
    return manager != null && !manager.equals("false");
  }

  /** The MachinePool's own failure domains, sorted. */
  public List<String> chosenZones() {
    return orEmpty(machinePool.<List<String>>get("spec", "failureDomains")).stream()
        .distinct()
        .sorted()
        .toList();
  }

  /** The MachinePool's own failure domains, or else all of the cluster's. */
  public List<String> zones() throws BlockedException {
    List<String> zones =
        chosenZones().isEmpty()
            ? orEmpty(gcpCluster.<Map<String, Object>>get("status", "failureDomains"))
                .keySet()
                .stream()
                .sorted()
                .toList()
            : chosenZones();
    if (zones.isEmpty()) {
      throw new BlockedException(
          "WaitingForZones",
          "neither the MachinePool nor the GCPCluster's status has failureDomains");
    }
    for (String zone : zones) {
      if (!Location.isValid(zone) || !zone.startsWith(region() + "-")) {
        throw new BlockedException(
            "InvalidZones", "failure domain " + zone + " is not a zone of the region " + region());
      }
    }
    return zones;
  }
}
