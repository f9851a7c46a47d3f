package io.nodekeel.gcp.machinepool;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.crd.generator.annotation.PrinterColumn;
import io.fabric8.kubernetes.api.model.Condition;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the controller last saw. A field that is not set is null. Not thread-safe. */
@JsonInclude(JsonInclude.Include.NON_NULL)
@JsonIgnoreProperties(ignoreUnknown = true)
public final class GcpMachinePoolStatus {
  @PrinterColumn(name = "Ready")
  @JsonPropertyDescription("Whether the group has been made. The conditions say how it fares.")
  public @Nullable Boolean ready;

  @PrinterColumn(name = "Replicas")
  @JsonPropertyDescription("The length of spec.providerIDList.")
  public @Nullable Integer replicas;

  public @Nullable Initialization initialization;

  @JsonPropertyDescription("The path of the pool's group.")
  public @Nullable String managedInstanceGroup;

  public @Nullable List<Condition> conditions;

  public GcpMachinePoolStatus() {}

  /**
   * Where Cluster API's v1beta2 contract looks for {@link GcpMachinePoolStatus#ready}. Not
   * thread-safe.
   */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  @JsonIgnoreProperties(ignoreUnknown = true)
  public static final class Initialization {
    public @Nullable Boolean provisioned;
  }
}
