package io.nodekeel.kubernetes.internal.view;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import io.nodekeel.api.cluster.CapacityRequest;
import io.nodekeel.kubernetes.internal.kind.Kind;
import io.nodekeel.kubernetes.internal.objects.PodInfo;
import io.nodekeel.kubernetes.internal.source.RequestSource;
import io.nodekeel.kubernetes.internal.source.RequestState;
import io.nodekeel.kubernetes.internal.translate.CheckedLister;
import io.nodekeel.kubernetes.internal.translate.PodTranslator;
import io.nodekeel.kubernetes.internal.translate.TranslatedRequest;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The capacity requests of all sources, each redone when what it read changes. Not thread-safe. */
final class RequestCache {
  /** Bounds the memory of all stand-ins together. */
  private static final int MAX_PODS = 100_000;

  /** The order in which requests are served. */
  private static final Comparator<TranslatedRequest> ORDER =
      Comparator.comparing(
              (TranslatedRequest each) -> each.request().kind() == CapacityRequest.Kind.BUFFER)
          .thenComparing(each -> !each.request().booked())
          .thenComparing(TranslatedRequest::priority, Comparator.reverseOrder())
          .thenComparing(each -> each.request().createdAt())
          .thenComparing(each -> each.request().id());

  /** Hears of the templates that come into and go out of use. */
  interface TemplateListener {
    void replaced(@Nullable PodInfo before, @Nullable PodInfo after);
  }

  private record Origin(RequestSource source, String key) {}

  private record Resolved(RequestState request, CheckedLister lister) {}

  private final List<RequestSource> sources;
  private final Map<Kind<?>, String> unreadable;
  private final DependencyTracker dependencies;

  /** Like the other maps, by the kind and key of the object. */
  private final Map<String, Origin> origins = new HashMap<>();

  private final Map<String, Resolved> resolved = new HashMap<>();
  private final Map<String, TranslatedRequest> translated = new HashMap<>();
  private final DirtySet<String> unresolved = new DirtySet<>();
  private final DirtySet<String> untranslated = new DirtySet<>();
  private IdentityHashMap<TranslatedRequest, CapacityRequest> expanded = new IdentityHashMap<>();

  RequestCache(List<RequestSource> sources, ObjectStore store, Map<Kind<?>, String> unreadable) {
    this.sources = sources;
    this.unreadable = unreadable;
    dependencies = new DependencyTracker(store);
  }

  /** To be called when any object has been added or removed. */
  void invalidate(Kind<?> kind, String key, List<String> indexKeys) {
    for (RequestSource source : sources) {
      if (source.requestKind() == kind) {
        origins.put(kind + " " + key, new Origin(source, key));
        unresolved.items.add(kind + " " + key);
      }
    }
    if (!origins.isEmpty()) {
      unresolved.items.addAll(dependencies.readersOf(kind, key));
      indexKeys.forEach(each -> unresolved.items.addAll(dependencies.readersOf(kind, each)));
    }
  }

  /** To be called when the tags of the pods that pass this test may have changed. */
  void retag(Predicate<PodInfo> affected) {
    resolved.forEach(
        (name, each) -> {
          if (templatesOf(each).anyMatch(affected)) {
            untranslated.items.add(name);
          }
        });
  }

  /** Asks the sources again. It comes before pods are translated, whose tags it may change. */
  void resolve(Instant now, TemplateListener listener) {
    resolved.forEach(
        (name, each) -> {
          Instant until = each.request.until();
          if (until != null && !now.isBefore(until)) {
            unresolved.items.add(name);
          }
        });
    for (String name : unresolved.take()) {
      Origin origin = requireNonNull(origins.get(name));
      CheckedLister lister = new CheckedLister(dependencies.trackAnew(name), unreadable);
      Resolved before = resolved.remove(name);
      if (lister.find(origin.source.requestKind(), origin.key).isEmpty()) {
        origins.remove(name);
        dependencies.trackAnew(name);
      } else {
        origin
            .source
            .request(origin.key, lister, now)
            .ifPresent(request -> resolved.put(name, new Resolved(request, lister)));
      }
      templatesOf(resolved.get(name)).forEach(pod -> listener.replaced(null, pod));
      templatesOf(before).forEach(pod -> listener.replaced(pod, null));
      untranslated.items.add(name);
    }
  }

  /** All requests in the order in which they are served; empty if none has changed. */
  Optional<List<CapacityRequest>> translate(PodTranslator translator) {
    boolean changed = false;
    for (String name : untranslated.take()) {
      Resolved each = resolved.get(name);
      TranslatedRequest after =
          each == null ? null : TranslatedRequest.of(each.request, translator, each.lister);
      if (!Objects.equals(after, translated.get(name))) {
        translated.compute(name, (unused, before) -> after);
        changed = true;
      }
    }
    return changed ? Optional.of(expand()) : Optional.empty();
  }

  void clear() {
    resolved.clear();
    translated.clear();
    expanded.clear();
    unresolved.items.addAll(origins.keySet());
  }

  private List<CapacityRequest> expand() {
    IdentityHashMap<TranslatedRequest, CapacityRequest> earlier = expanded;
    expanded = new IdentityHashMap<>();
    List<CapacityRequest> requests = new ArrayList<>();
    int pods = 0;
    for (TranslatedRequest each : translated.values().stream().sorted(ORDER).toList()) {
      if (each.hold().isEmpty() && pods + each.size() > MAX_PODS) {
        requests.add(
            each.heldBecause(
                "together with the requests before it, it asks for over " + MAX_PODS + " pods"));
      } else if (each.size() > 0) {
        pods += each.size();
        CapacityRequest request = requireNonNullElseGet(earlier.get(each), each::expand);
        expanded.put(each, request);
        requests.add(request);
      }
    }
    return requests;
  }

  private static Stream<PodInfo> templatesOf(@Nullable Resolved resolved) {
    return resolved == null
        ? Stream.empty()
        : resolved.request.standIns().stream().map(each -> each.template().pod());
  }
}
