package io.nodekeel.gcp.machinepool;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.fabric8.kubernetes.model.annotation.Categories;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Kind;
import io.fabric8.kubernetes.model.annotation.Plural;
import io.fabric8.kubernetes.model.annotation.ShortNames;
import io.fabric8.kubernetes.model.annotation.Singular;
import io.fabric8.kubernetes.model.annotation.Version;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;

/**
 * The infrastructure of a Cluster API {@code MachinePool}: one managed instance group. Not
 * thread-safe.
 */
@Group("infrastructure.cluster.x-k8s.io")
@Version("v1beta1")
@Kind("GCPMachinePool")
@Singular("gcpmachinepool")
@Plural("gcpmachinepools")
@ShortNames("gcpmp")
@Categories("cluster-api")
@JsonIgnoreProperties(ignoreUnknown = true)
public final class GcpMachinePool extends CustomResource<GcpMachinePoolSpec, GcpMachinePoolStatus>
    implements Namespaced {
  /** The controller reconciles only pools on which this label is {@code true}. */
  public static final String MANAGED_LABEL = "nodekeel.io/managed";

  private static final long serialVersionUID = 1;
  private static final String CRD =
      "/META-INF/fabric8/gcpmachinepools.infrastructure.cluster.x-k8s.io-v1.yml";

  public GcpMachinePool() {}

  /** A new copy of the CRD, which has all of upstream's fields and a few more. */
  public static CustomResourceDefinition definition() {
    try (InputStream yaml = requireNonNull(GcpMachinePool.class.getResourceAsStream(CRD), CRD)) {
      return new KubernetesSerialization().unmarshal(yaml, CustomResourceDefinition.class);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
