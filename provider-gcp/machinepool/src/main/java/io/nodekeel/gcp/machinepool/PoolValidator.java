package io.nodekeel.gcp.machinepool;

import static com.google.common.base.Strings.nullToEmpty;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.ImmutableList;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.apiextensions.v1.JSONSchemaProps;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.nodekeel.gcp.machinepool.internal.rules.Field;
import io.nodekeel.gcp.machinepool.internal.rules.MachineRules;
import io.nodekeel.gcp.machinepool.internal.rules.SchemaRules;
import io.nodekeel.gcp.machinepool.internal.rules.SpecRules;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Checks pools without a cluster or a cloud. Immutable and thread-safe. */
public final class PoolValidator {
  private final KubernetesSerialization json = new KubernetesSerialization();
  private final JSONSchemaProps specSchema =
      requireNonNull(
          GcpMachinePool.definition()
              .getSpec()
              .getVersions()
              .get(0)
              .getSchema()
              .getOpenAPIV3Schema()
              .getProperties()
              .get("spec"));

  private PoolValidator() {}

  public static PoolValidator create() {
    return new PoolValidator();
  }

  /** The reasons not to create this pool; empty if there are none. */
  public ImmutableList<PoolProblem> validateCreate(GcpMachinePool pool) {
    return validateManifest(json.convertValue(pool, Map.class));
  }

  /**
   * The reasons not to make this change. Only new problems count, so that a pool which was admitted
   * without validation can still be reported on, repaired and deleted.
   */
  public ImmutableList<PoolProblem> validateUpdate(GcpMachinePool old, GcpMachinePool pool) {
    Set<String> known = validateCreate(old).stream().map(PoolProblem::toString).collect(toSet());
    List<PoolProblem> problems = new ArrayList<>();
    Field root = reportingTo(problems);
    validateCreate(pool).stream()
        .filter(problem -> !known.contains(problem.toString()))
        .forEach(problems::add);
    boolean oldWasUsable = known.stream().noneMatch(problem -> problem.startsWith("spec.subnet"));
    root.at("spec")
        .at("subnet")
        .require(
            !oldWasUsable || subnetOf(old).equals(subnetOf(pool)),
            "cannot be changed, because a group keeps its subnet; make a new pool");
    return ImmutableList.copyOf(problems);
  }

  /**
   * As {@link #validateCreate}, for a parsed document of maps, lists, strings, numbers and
   * booleans. A field of the spec that is unknown or has the wrong type is a problem too.
   */
  public ImmutableList<PoolProblem> validateManifest(Map<?, ?> manifest) {
    List<PoolProblem> problems = new ArrayList<>();
    Field root = reportingTo(problems);
    String apiVersion = HasMetadata.getApiVersion(GcpMachinePool.class);
    root.at("apiVersion")
        .require(apiVersion.equals(manifest.get("apiVersion")), "must be " + apiVersion);
    root.at("kind")
        .require("GCPMachinePool".equals(manifest.get("kind")), "must be GCPMachinePool");
    Object spec = manifest.get("spec") == null ? Map.of() : manifest.get("spec");
    SchemaRules.check(root.at("spec"), spec, specSchema);
    if (problems.isEmpty()) {
      GcpMachinePoolSpec typed = json.convertValue(spec, GcpMachinePoolSpec.class);
      SpecRules.check(root.at("spec"), typed);
      MachineRules.check(root.at("spec"), typed);
    }
    return ImmutableList.copyOf(problems);
  }

  private static Field reportingTo(List<PoolProblem> problems) {
    return new Field(List.of(), (path, message) -> problems.add(new PoolProblem(path, message)));
  }

  private static String subnetOf(GcpMachinePool pool) {
    return pool.getSpec() == null ? "" : nullToEmpty(pool.getSpec().subnet);
  }
}
