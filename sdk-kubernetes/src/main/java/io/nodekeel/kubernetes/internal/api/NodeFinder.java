package io.nodekeel.kubernetes.internal.api;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.nodekeel.kubernetes.internal.objects.Kinds;
import io.nodekeel.kubernetes.internal.objects.NodeInfo;
import io.nodekeel.kubernetes.internal.parse.ObjectParser;
import io.nodekeel.kubernetes.internal.view.ClusterView;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds a node on the API server by its provider ID, on which the server cannot select. The view
 * only suggests a name; that no node has the ID is shown by a listing.
 */
final class NodeFinder {
  /** A batch of instances that never registered shares one listing for this long. */
  private static final Duration LISTING_LIFE = Duration.ofSeconds(2);

  private static final int MAX_SINGLE_READS = 10;

  /**
   * The nodes at one moment.
   *
   * @param unidentified those that had no provider ID yet
   * @param asked the IDs that it has answered for. Whoever asks again wants a new look
   */
  private record Listing(
      Instant at, Map<String, String> namesById, List<String> unidentified, Set<String> asked) {}

  private final ApiServer server;
  private final ObjectParser parser;
  private final ClusterView view;
  private final Clock clock;
  private @Nullable Listing last;

  NodeFinder(ApiServer server, ObjectParser parser, ClusterView view, Clock clock) {
    this.server = server;
    this.parser = parser;
    this.view = view;
    this.clock = clock;
  }

  Optional<NodeInfo> find(String providerId) {
    return firstWith(
            providerId, view.byIndex(Kinds.NODE, providerId).stream().map(NodeInfo::name).toList())
        .or(() -> firstWith(providerId, candidates(providerId)));
  }

  private Optional<NodeInfo> firstWith(String providerId, List<String> names) {
    for (String name : names) {
      HasMetadata node = server.client().nodes().withName(name).get();
      NodeInfo info = node == null ? null : parser.parse(Kinds.NODE, node).info();
      if (info != null && info.providerId().equals(providerId)) {
        return Optional.of(info);
      }
    }
    return Optional.empty();
  }

  private synchronized List<String> candidates(String providerId) {
    Listing listing = last;
    List<String> names = new ArrayList<>();
    if (listing != null && !listing.asked.contains(providerId) && stillHolds(listing)) {
      names.addAll(listing.unidentified);
    } else {
      listing = list();
      last = listing;
    }
    listing.asked.add(providerId);
    Optional.ofNullable(listing.namesById.get(providerId)).ifPresent(names::add);
    return names;
  }

  private boolean stillHolds(Listing listing) {
    if (listing.unidentified.size() > MAX_SINGLE_READS
        || Duration.between(listing.at, clock.instant()).abs().compareTo(LISTING_LIFE) > 0) {
      return false;
    }
    var first = server.client().nodes().list(new ListOptionsBuilder().withLimit(1L).build());
    long count =
        first.getItems().size()
            + requireNonNullElse(first.getMetadata().getRemainingItemCount(), 0L);
    return count == listing.namesById.size() + listing.unidentified.size();
  }

  private Listing list() {
    Map<String, String> namesById = new HashMap<>();
    List<String> unidentified = new ArrayList<>();
    server.list(
        Kinds.NODE,
        "v1",
        object -> {
          NodeInfo node = requireNonNull(parser.parse(Kinds.NODE, object).info());
          if (node.providerId().isEmpty()) {
            unidentified.add(node.name());
          } else {
            namesById.put(node.providerId(), node.name());
          }
        });
    return new Listing(clock.instant(), namesById, unidentified, new HashSet<>());
  }
}
