package io.nodekeel.kubernetes.internal.view;

import io.nodekeel.kubernetes.internal.kind.Kind;
import io.nodekeel.kubernetes.internal.kind.Lister;
import io.nodekeel.kubernetes.internal.kind.ObjectInfo;
import io.nodekeel.kubernetes.internal.objects.Kinds;
import io.nodekeel.kubernetes.internal.objects.NodeInfo;
import io.nodekeel.kubernetes.internal.objects.PodInfo;
import io.nodekeel.kubernetes.internal.parse.GangSources;
import io.nodekeel.kubernetes.internal.source.Binding;
import io.nodekeel.kubernetes.internal.translate.NodeAttachments;
import io.nodekeel.kubernetes.internal.translate.Nominations;
import io.nodekeel.kubernetes.internal.translate.PodTranslator;
import io.nodekeel.kubernetes.internal.translate.TranslatedPod;
import io.nodekeel.kubernetes.internal.translate.ViewMode;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** Which of the pods that preemption has nominated for a node hold room there. Not thread-safe. */
final class NominationCache {
  private final ObjectStore store;
  private final GangSources sources;
  private final PodTranslator translator;
  private final NodeAttachments attachments;
  private final ViewMode mode;
  private final PodCache pods;
  private final Map<String, Nominations> nominationsByNode = new HashMap<>();
  private final DirtySet<String> stale = new DirtySet<>();

  NominationCache(
      ObjectStore store,
      GangSources sources,
      PodTranslator translator,
      NodeAttachments attachments,
      ViewMode mode,
      PodCache pods) {
    this.store = store;
    this.sources = sources;
    this.translator = translator;
    this.attachments = attachments;
    this.mode = mode;
    this.pods = pods;
  }

  void invalidate(String node) {
    stale.items.add(node);
  }

  /** Keeps how long each nomination has lasted. */
  void invalidateAll() {
    stale.items.addAll(nominationsByNode.keySet());
  }

  /**
   * Translates the pods that hold room on a node that was read apart from the store, and keeps
   * none.
   */
  List<TranslatedPod> occupantsOf(
      NodeInfo node, Collection<PodInfo> itsPods, Collection<Binding> bindings, Instant now) {
    Lister lister =
        new Lister() {
          @Override
          @SuppressWarnings("unchecked") // The kind is that of nodes.
          public <F extends ObjectInfo> Optional<F> find(Kind<F> kind, String key) {
            return kind == Kinds.NODE && key.equals(node.name())
                ? Optional.of((F) node)
                : store.find(kind, key);
          }

          @Override
          public <F extends ObjectInfo> List<F> byIndex(Kind<F> kind, String indexKey) {
            return store.byIndex(kind, indexKey);
          }
        };
    List<TranslatedPod> translated = new ArrayList<>();
    List<PodInfo> nominees = new ArrayList<>();
    for (PodInfo pod : itsPods) {
      Optional<Binding> binding = bindings.stream().filter(each -> each.isFor(pod)).findFirst();
      if (binding.isEmpty() && pod.isNominated() && pod.nominatedNode().equals(node.name())) {
        nominees.add(pod);
      } else {
        translator
            .translate(pod, binding, /* nominationHolds= */ false, lister, now)
            .filter(each -> each.node().equals(node.name()))
            .ifPresent(translated::add);
      }
    }
    Nominations nominations = judge(node, translated, nominees, lister, now);
    for (PodInfo pod : nominees) {
      if (nominations.isCredible(pod.id())) {
        translated.add(asNominated(pod, lister, now));
      }
    }
    return translated;
  }

  /** A nomination depends on all else that is on its node, so it comes after the other pods. */
  void refresh(Predicate<String> nodeIsStale, Instant now) {
    nominationsByNode.forEach(
        (name, nominations) -> {
          if (nodeIsStale.test(name) || nominations.isOutdated(now)) {
            stale.items.add(name);
          }
        });
    for (String name : stale.take()) {
      List<PodInfo> nominees =
          store.keysByIndex(Kinds.POD, PodInfo.nominatedFor(name)).stream()
              .flatMap(id -> nominee(id).stream())
              .toList();
      if (nominees.isEmpty()) {
        nominationsByNode.remove(name);
        continue;
      }
      List<TranslatedPod> occupants =
          pods.podsOn(name).stream().filter(each -> nominee(each.pod().id()).isEmpty()).toList();
      Nominations nominations =
          store
              .find(Kinds.NODE, name)
              .map(node -> judge(node, occupants, nominees, store, now))
              .orElse(Nominations.NONE);
      nominationsByNode.put(name, nominations);
      nominees.forEach(pod -> pods.refresh(pod.id(), nominations.isCredible(pod.id()), now));
    }
  }

  /** A bind request overrides a nomination. */
  Optional<PodInfo> nominee(String id) {
    return store
        .find(Kinds.POD, id)
        .filter(pod -> pod.isNominated() && sources.bindingOf(pod, store).isEmpty());
  }

  private Nominations judge(
      NodeInfo node,
      List<TranslatedPod> occupants,
      List<PodInfo> nominees,
      Lister lister,
      Instant now) {
    return nominationsByNode
        .getOrDefault(node.name(), Nominations.NONE)
        .next(
            attachments.shapeOf(node, occupants),
            occupants,
            nominees.stream()
                .map(pod -> new Nominations.Nominee(pod, asNominated(pod, lister, now).pod()))
                .toList(),
            mode,
            now);
  }

  private TranslatedPod asNominated(PodInfo pod, Lister lister, Instant now) {
    return translator
        .translate(pod, Optional.empty(), /* nominationHolds= */ true, lister, now)
        .orElseThrow();
  }
}
