package io.nodekeel.scheduling.validation;

import static com.google.common.base.Strings.isNullOrEmpty;
import static com.google.common.base.Strings.nullToEmpty;
import static com.google.common.collect.ImmutableList.toImmutableList;
import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Lists;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.api.model.Pod;
import io.nodekeel.scheduling.internal.Fields;
import io.nodekeel.scheduling.internal.Json;
import io.nodekeel.scheduling.internal.kinds.Kinds;
import io.nodekeel.scheduling.model.queue.Queue;
import io.nodekeel.scheduling.resources.GpuRequests;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Checks manifests without a cluster: against the schemas of the CRDs, then by the rules for
 * creating them, then against each other. Immutable and thread-safe.
 *
 * <p>An unknown field is a warning, because a later KAI may know it. So are a missing name, an
 * object defined twice, and a cycle of queues.
 */
public final class ManifestValidator {
  private static final FieldPath NAME = FieldPath.METADATA.field("name");
  private static final ImmutableSet<String> DEFAULT_SCHEDULER =
      ImmutableSet.of("", "default-scheduler");

  private final KaiValidator rules;
  private final boolean checksQuotas;
  private final ManifestSchemas schemas = new ManifestSchemas();

  private ManifestValidator(KaiValidator rules, boolean checksQuotas) {
    this.rules = requireNonNull(rules);
    this.checksQuotas = checksQuotas;
  }

  /** A validator that applies these rules. */
  public static ManifestValidator of(KaiValidator rules) {
    return new ManifestValidator(rules, false);
  }

  /**
   * Whether to apply the {@linkplain KaiValidator#withQuotaChecks quota checks} among the queues of
   * the manifests, which must then include every parent.
   */
  public ManifestValidator withQuotaChecks(boolean enabled) {
    return new ManifestValidator(rules, enabled);
  }

  /**
   * Checks manifests that belong together.
   *
   * @param manifests each a parsed document of maps, lists, strings, numbers, booleans and nulls
   * @return a result for each manifest, in order; empty for one that is neither a pod nor in one of
   *     KAI's API groups
   */
  public ImmutableList<Optional<ValidationResult>> validate(List<? extends Map<?, ?>> manifests) {
    List<Optional<Subject>> subjects = manifests.stream().map(this::read).toList();
    List<Subject> checked = subjects.stream().flatMap(Optional::stream).toList();
    QueueFamily queues =
        new QueueFamily(
            checked.stream()
                .map(Subject::object)
                .filter(Queue.class::isInstance)
                .map(Queue.class::cast)
                .toList());
    Set<List<String>> identities = new HashSet<>();
    for (Subject subject : checked) {
      HasMetadata object = subject.object();
      if (object != null) {
        applyRules(subject.found(), object, queues);
        checkIdentity(subject.found(), object, identities);
      }
    }
    return subjects.stream()
        .map(subject -> subject.map(it -> it.found().result()))
        .collect(toImmutableList());
  }

  /** A manifest that is not skipped, with its object if it could be read. */
  private record Subject(ValidationResult.Collector found, @Nullable HasMetadata object) {}

  private Optional<Subject> read(Map<?, ?> manifest) {
    var found = new ValidationResult.Collector();
    String apiVersion = requiredText(found, manifest, "apiVersion");
    String kind = requiredText(found, manifest, "kind");
    if (apiVersion.isEmpty() || kind.isEmpty()) {
      return Optional.of(new Subject(found, null));
    }
    Class<? extends HasMetadata> type = KaiValidator.typeOf(apiVersion, kind).orElse(null);
    if (type == null) {
      return reportNearMiss(found, apiVersion, kind)
          ? Optional.of(new Subject(found, null))
          : Optional.empty();
    }
    SchemaCheck check = new SchemaCheck(found);
    Map<String, Object> pruned = check.checkObject(FieldPath.ROOT, manifest, schemas.of(type));
    try {
      return Optional.of(
          new Subject(found, check.wasReadable() ? Json.convert(pruned, type) : null));
    } catch (IllegalArgumentException e) {
      found.error(FieldPath.ROOT, nullToEmpty(e.getMessage()));
      return Optional.of(new Subject(found, null));
    }
  }

  private void applyRules(
      ValidationResult.Collector found, HasMetadata object, QueueFamily queues) {
    if (object instanceof Queue queue) {
      // As an update, a queue is also compared with its children.
      found.addAll(
          checksQuotas
              ? rules
                  .withQuotaChecks(queues::find)
                  .validateUpdate(queues.withChildren(queue), queue)
              : rules.validateCreate(queue));
      if (queues.isOnCycle(queue)) {
        found.warning(
            FieldPath.SPEC.field("parentQueue"),
            "the queue is its own ancestor: the parents form a cycle");
      }
    } else {
      found.addAll(rules.validateCreate(object));
    }
    if (object instanceof Pod pod
        && GpuRequests.requestsFraction(pod)
        && DEFAULT_SCHEDULER.contains(nullToEmpty(Fields.spec(pod).getSchedulerName()))) {
      found.warning(
          FieldPath.SPEC.field("schedulerName"),
          "does not name KAI, and the default scheduler ignores requests for a part of a GPU");
    }
  }

  private static void checkIdentity(
      ValidationResult.Collector found, HasMetadata object, Set<List<String>> seen) {
    String name = Fields.name(object);
    String namespace = object instanceof Namespaced ? Fields.namespace(object) : "";
    if (name.isEmpty()) {
      if (object.getMetadata() == null || isNullOrEmpty(object.getMetadata().getGenerateName())) {
        found.warning(NAME, "is missing, so this works only as a patch");
      }
    } else if (!seen.add(List.of(object.getKind(), namespace, name))) {
      found.warning(
          NAME, "an earlier " + object.getKind() + " has this name too, and would be overwritten");
    }
  }

  /** Keeps one of our kinds with a misspelt name, group or version from being skipped. */
  private static boolean reportNearMiss(
      ValidationResult.Collector found, String apiVersion, String kind) {
    if (apiVersion.strip().equalsIgnoreCase("v1") && kind.strip().equalsIgnoreCase("Pod")) {
      found.error(FieldPath.ROOT.field("kind"), "a pod needs exactly apiVersion v1 and kind Pod");
      return true;
    }
    String group = apiVersion.replaceFirst("/.*", "");
    if (Spelling.suggest(group, Lists.transform(Kinds.ALL, HasMetadata::getGroup)).isEmpty()) {
      return false;
    }
    Map<String, String> versions =
        Kinds.ALL.stream()
            .collect(toImmutableMap(HasMetadata::getKind, HasMetadata::getApiVersion));
    String suggestion = Spelling.suggest(kind, versions.keySet());
    if (versions.containsKey(kind)) {
      found.error(
          FieldPath.ROOT.field("apiVersion"),
          "a " + kind + " needs " + versions.get(kind) + ", not " + apiVersion);
    } else if (!suggestion.isEmpty()) {
      found.error(FieldPath.ROOT.field("kind"), group + " has no kind " + kind + suggestion);
    } else {
      found.warning(
          FieldPath.ROOT.field("kind"),
          kind + " is not a known kind of " + group + ", and was not checked");
    }
    return true;
  }

  private static String requiredText(
      ValidationResult.Collector found, Map<?, ?> manifest, String field) {
    if (manifest.get(field) instanceof String text && !text.isEmpty()) {
      return text;
    }
    found.error(
        FieldPath.ROOT.field(field), "is required, as a string, in every Kubernetes object");
    return "";
  }
}
