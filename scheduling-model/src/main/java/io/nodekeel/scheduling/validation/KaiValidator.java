package io.nodekeel.scheduling.validation;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.nodekeel.scheduling.internal.Json;
import io.nodekeel.scheduling.internal.kinds.Kinds;
import io.nodekeel.scheduling.model.config.KaiConfig;
import io.nodekeel.scheduling.model.podgroup.PodGroup;
import io.nodekeel.scheduling.model.queue.Queue;
import io.nodekeel.scheduling.model.shard.SchedulingShard;
import io.nodekeel.scheduling.model.topology.Topology;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Applies the admission rules of KAI API v0.1.1 to Queues, PodGroups, Topologies and pods that
 * share GPUs. It also refuses malformed durations, which KAI's Go types cannot read, and checks the
 * settings in Configs and SchedulingShards.
 *
 * <p>It takes typed or generic objects and finds nothing in other kinds. Unknown fields pass. It
 * checks every pod, whatever its scheduler. Immutable and thread-safe.
 */
public final class KaiValidator {
  private final @Nullable Function<String, Optional<Queue>> queues;
  private final boolean allowsZeroMinimums;
  private final boolean gpuSharing;

  private KaiValidator(
      @Nullable Function<String, Optional<Queue>> queues,
      boolean allowsZeroMinimums,
      boolean gpuSharing) {
    this.queues = queues;
    this.allowsZeroMinimums = allowsZeroMinimums;
    this.gpuSharing = gpuSharing;
  }

  /** A validator that looks at one object at a time and allows GPU sharing. */
  public static KaiValidator create() {
    return new KaiValidator(null, false, true);
  }

  /**
   * Also compares a queue with its parent, siblings and children, as KAI does with {@code
   * --enable-quota-validation}. A missing parent, or one without resources, is then an error, and
   * quotas beyond the parent's are warnings.
   *
   * @param queues finds a queue by name, as {@code lister::get} does
   */
  public KaiValidator withQuotaChecks(Function<String, Optional<Queue>> queues) {
    return new KaiValidator(requireNonNull(queues), allowsZeroMinimums, gpuSharing);
  }

  /**
   * Whether a PodGroup's own {@code minMember} or {@code minSubGroup} may be 0, as from API v0.1.2
   * on.
   */
  public KaiValidator withZeroMinimums(boolean allowed) {
    return new KaiValidator(queues, allowed, gpuSharing);
  }

  /** Whether pods may ask for a part of a GPU, as a Config's {@code admission.gpuSharing} says. */
  public KaiValidator withGpuSharing(boolean enabled) {
    return new KaiValidator(queues, allowsZeroMinimums, enabled);
  }

  /**
   * Checks a new object.
   *
   * @throws IllegalArgumentException if a generic object does not fit its kind; so do the other
   *     checks
   */
  public ValidationResult validateCreate(HasMetadata object) {
    return validate(null, typed(object));
  }

  /**
   * Checks a change.
   *
   * @throws IllegalArgumentException if the two are of different kinds
   */
  public ValidationResult validateUpdate(HasMetadata old, HasMetadata updated) {
    HasMetadata before = typed(old);
    HasMetadata after = typed(updated);
    checkArgument(
        before.getClass() == after.getClass(),
        "a %s cannot become a %s",
        old.getKind(),
        updated.getKind());
    return validate(before, after);
  }

  /** Checks a deletion. Only a queue with children is refused. */
  public ValidationResult validateDelete(HasMetadata object) {
    var found = new ValidationResult.Collector();
    if (typed(object) instanceof Queue queue) {
      QueueRules.checkDelete(found, queue);
    }
    return found.result();
  }

  /** The class of a kind that has rules. */
  static Optional<Class<? extends HasMetadata>> typeOf(
      @Nullable String apiVersion, @Nullable String kind) {
    if ("v1".equals(apiVersion) && "Pod".equals(kind)) {
      return Optional.of(Pod.class);
    }
    return Kinds.find(apiVersion, kind).map(Function.identity());
  }

  private ValidationResult validate(@Nullable HasMetadata old, HasMetadata object) {
    var found = new ValidationResult.Collector();
    if (object instanceof PodGroup group) {
      new PodGroupRules(found, old != null, allowsZeroMinimums).check(group.specOrEmpty());
    } else if (object instanceof Queue queue) {
      QueueRules.check(found, (Queue) old, queue, queues);
    } else if (object instanceof Topology topology) {
      TopologyRules.check(found, (Topology) old, topology);
    } else if (object instanceof Pod pod) {
      new PodRules(found, pod).check(gpuSharing);
    } else if (object instanceof SchedulingShard shard) {
      new SettingsRules(found).check(shard.specOrEmpty());
    } else if (object instanceof KaiConfig config) {
      new SettingsRules(found).check(config);
    }
    return found.result();
  }

  private static HasMetadata typed(HasMetadata object) {
    return typeOf(object.getApiVersion(), object.getKind())
        .filter(type -> !type.isInstance(object))
        .<HasMetadata>map(type -> Json.convert(object, type))
        .orElse(object);
  }
}
