package io.nodekeel.gcp.machinepool.internal.cluster;

import static com.google.common.base.Strings.nullToEmpty;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.primitives.Longs;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Taint;
import io.fabric8.kubernetes.api.model.TaintBuilder;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.nodekeel.gcp.internal.api.Member;
import io.nodekeel.gcp.machinepool.internal.Leadership;
import io.nodekeel.gcp.machinepool.internal.OptionalFields;
import java.net.HttpURLConnection;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Chooses and drains the workload cluster's nodes that have to go when {@code replicas} is lowered.
 * The choice is kept as a taint, so it survives a restart.
 */
public final class Drainer implements AutoCloseable {
  private static final String TAINT = "nodekeel.io/pool-shrinking";

  /** A pod this far past its grace period is on a node that will never confirm its end. */
  private static final Duration ABANDONED_AFTER = Duration.ofMinutes(5);

  /** How long a deletion whose outcome is unknown may still land. */
  private static final Duration DELETION_IN_DOUBT = Duration.ofMinutes(5);

  private final KubernetesClient client;
  private final Clock clock;
  private final Leadership leadership;

  private record Candidate(Member member, Optional<Node> node, boolean outdated, int pods) {}

  /**
   * The outcome of a drain.
   *
   * @param empty the members to delete now
   * @param inDoubt whether a node stays tainted because an earlier deletion may still land
   */
  public record Result(List<Member> empty, boolean inDoubt) {}

  public Drainer(Config workloadCluster, Clock clock, Leadership leadership) {
    client = new KubernetesClientBuilder().withConfig(workloadCluster).build();
    this.clock = clock;
    this.leadership = leadership;
  }

  /** Drains {@code count} members and spares the rest. */
  public Result drain(List<Member> members, int count, Predicate<Member> outdated) {
    Map<String, Node> nodes = new HashMap<>();
    for (Node node : client.nodes().list().getItems()) {
      // A new node may not have its provider ID yet.
      nodes.put(
          OptionalFields.or(
              node.getSpec().getProviderID(), node.getMetadata().getName().split("\\.", 2)[0]),
          node);
    }
    Multiset<String> load = HashMultiset.create();
    if (count > 0) {
      client.pods().inAnyNamespace().list().getItems().stream()
          .filter(this::holdsItsNode)
          .forEach(pod -> load.add(nullToEmpty(pod.getSpec().getNodeName())));
    }
    List<Candidate> ranked = new ArrayList<>();
    for (Member member : members) {
      Optional<Node> node =
          member.id().map(id -> nodes.getOrDefault(id.toString(), nodes.get(id.name())));
      ranked.add(
          new Candidate(
              member,
              node,
              outdated.test(member),
              node.map(found -> load.count(found.getMetadata().getName())).orElse(0)));
    }
    ranked.sort(
        Comparator.comparing((Candidate it) -> !it.member().isUnfulfilled())
            .thenComparing(it -> it.node().filter(this::mayBeDeleted).isEmpty())
            .thenComparing(it -> it.node().filter(Drainer::isChosen).isEmpty())
            .thenComparing(it -> it.node().isPresent())
            .thenComparing(it -> !it.outdated())
            .thenComparingInt(Candidate::pods)
            .thenComparing(it -> it.member().name()));
    // All are tainted before any is drained, or pods would move to the next to go.
    for (int i = 0; i < ranked.size(); i++) {
      boolean chosen = i < count;
      ranked.get(i).node().ifPresent(node -> mark(node, chosen));
    }
    List<Member> empty = new ArrayList<>();
    for (Candidate chosen : ranked.subList(0, count)) {
      if (chosen.node().map(this::evictFrom).orElse(true)) {
        chosen.node().ifPresent(this::markForDeletion);
        empty.add(chosen.member());
      }
    }
    return new Result(
        empty, ranked.stream().flatMap(it -> it.node().stream()).anyMatch(this::mayBeDeleted));
  }

  private void mark(Node node, boolean chosen) {
    if (isChosen(node) != chosen && !mayBeDeleted(node)) {
      setTaint(node, chosen ? Optional.of("") : Optional.empty());
    }
  }

  /** The taint's value becomes the time of the latest attempt, in seconds since the epoch. */
  private void markForDeletion(Node node) {
    String now = Long.toString(clock.instant().getEpochSecond());
    if (!taintOf(node).equals(Optional.of(now))) {
      setTaint(node, Optional.of(now));
    }
  }

  private boolean mayBeDeleted(Node node) {
    Long attempted = Longs.tryParse(taintOf(node).orElse(""));
    return attempted != null
        && attempted > clock.instant().minus(DELETION_IN_DOUBT).getEpochSecond();
  }

  private void setTaint(Node node, Optional<String> value) {
    leadership.require();
    List<Taint> taints = new ArrayList<>(node.getSpec().getTaints());
    taints.removeIf(taint -> taint.getKey().equals(TAINT));
    value.ifPresent(
        text ->
            taints.add(
                new TaintBuilder()
                    .withKey(TAINT)
                    .withValue(text)
                    .withEffect("NoSchedule")
                    .build()));
    Map<String, Object> patch =
        Map.of(
            "metadata",
            Map.of("resourceVersion", node.getMetadata().getResourceVersion()),
            "spec",
            Map.of("taints", taints));
    client
        .resource(node)
        .patch(ManagementCluster.MERGE, client.getKubernetesSerialization().asJson(patch));
  }

  /** True only for a node that was tainted in an earlier pass, so that no binding is in flight. */
  private boolean evictFrom(Node node) {
    List<Pod> pods =
        client
            .pods()
            .inAnyNamespace()
            .withField("spec.nodeName", node.getMetadata().getName())
            .list()
            .getItems()
            .stream()
            .filter(this::holdsItsNode)
            .toList();
    for (Pod pod : pods) {
      try {
        if (!pod.isMarkedForDeletion()) {
          leadership.require();
          client.pods().resource(pod).evict();
        }
      } catch (KubernetesClientException e) {
        if (e.getCode() != HttpURLConnection.HTTP_NOT_FOUND) {
          throw e;
        }
      }
    }
    return pods.isEmpty() && isChosen(node);
  }

  private boolean holdsItsNode(Pod pod) {
    ObjectMeta metadata = pod.getMetadata();
    return !Set.of("Succeeded", "Failed").contains(nullToEmpty(pod.getStatus().getPhase()))
        && !metadata.getAnnotations().containsKey("kubernetes.io/config.mirror")
        && metadata.getOwnerReferences().stream()
            .noneMatch(owner -> owner.getKind().equals("DaemonSet"))
        && !(pod.isMarkedForDeletion()
            && Instant.parse(metadata.getDeletionTimestamp())
                .plus(ABANDONED_AFTER)
                .isBefore(clock.instant()));
  }

  private static boolean isChosen(Node node) {
    return taintOf(node).isPresent();
  }

  private static Optional<String> taintOf(Node node) {
    return node.getSpec().getTaints().stream()
        .filter(taint -> taint.getKey().equals(TAINT))
        .map(taint -> nullToEmpty(taint.getValue()))
        .findFirst();
  }

  @Override
  public void close() {
    client.close();
  }
}
