package io.nodekeel.kubernetes.internal.parse;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Strings.isNullOrEmpty;
import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Interner;
import com.google.common.collect.Interners;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.config.Setting;
import io.nodekeel.api.config.Settings;
import io.nodekeel.kubernetes.internal.autoscaling.CapacityBufferSource;
import io.nodekeel.kubernetes.internal.autoscaling.ProvisioningRequestSource;
import io.nodekeel.kubernetes.internal.kind.Kind;
import io.nodekeel.kubernetes.internal.kind.KindParser;
import io.nodekeel.kubernetes.internal.kind.ObjectInfo;
import io.nodekeel.kubernetes.internal.kind.ParseContext;
import io.nodekeel.kubernetes.internal.kind.ParsedObject;
import io.nodekeel.kubernetes.internal.objects.EvictionSettings;
import io.nodekeel.kubernetes.internal.objects.Kinds;
import io.nodekeel.kubernetes.internal.objects.PodInfo;
import io.nodekeel.kubernetes.internal.objects.Schedulers;
import io.nodekeel.kubernetes.internal.source.GangSource;
import io.nodekeel.kubernetes.internal.source.RequestSource;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Parses the objects of one cluster, and interns their equal parts to save memory. Thread-safe. */
public final class ObjectParser {
  /** Never reconfigured, so it is a cache and not shared state. */
  private static final KubernetesSerialization SERIALIZATION = new KubernetesSerialization();

  private static final ImmutableSet<Object> HEAD =
      ImmutableSet.of("apiVersion", "kind", "metadata");

  private static final Setting<Integer> EXPENDABLE_PRIORITY =
      Setting.integer(
              "kubernetes.expendable-priority",
              "Pods of a lower priority neither get a node nor keep one.",
              Integer.MIN_VALUE)
          .withDefault("-10");

  private static final Setting<Set<String>> SPREADING_SCHEDULERS =
      Setting.<Set<String>>of(
              "kubernetes.spreading-schedulers",
              "The schedulers that prefer empty nodes. All others are taken to prefer full ones.",
              "a list of scheduler names, or none",
              ObjectParser::parseSchedulers)
          .withDefault(Schedulers.DEFAULT);

  /** The settings that affect how objects are understood, those of the gang sources included. */
  public static final ImmutableList<Setting<?>> SETTINGS =
      Stream.<Setting<?>>concat(
              Stream.of(
                  EXPENDABLE_PRIORITY,
                  SPREADING_SCHEDULERS,
                  EvictionSettings.LOCAL_STORAGE,
                  EvictionSettings.SYSTEM_PODS,
                  EvictionSettings.CONTROLLERS,
                  ProvisioningRequestSource.ENABLED,
                  CapacityBufferSource.ENABLED),
              GangSources.SUPPORTED.stream().flatMap(source -> source.settings().stream()))
          .collect(toImmutableList());

  private final int expendablePriority;
  private final Set<String> spreadingSchedulers;
  private final EvictionSettings evictionSettings;
  private final GangSources sources;
  private final ImmutableMap<Kind<?>, KindParser<?>> parsers;
  private final ImmutableList<Kind<?>> watched;
  private final ImmutableListMultimap<RequestSource, Kind<?>> kindsBySource;
  private final Interner<Object> shared = Interners.newWeakInterner();

  public ObjectParser(Settings settings) {
    this(settings, List.of());
  }

  /** A parser with {@code extraSources} after the supported ones. */
  public ObjectParser(Settings settings, List<GangSource.Factory> extraSources) {
    expendablePriority = settings.get(EXPENDABLE_PRIORITY);
    spreadingSchedulers = settings.get(SPREADING_SCHEDULERS);
    evictionSettings = EvictionSettings.of(settings);
    sources =
        new GangSources(
            ImmutableList.copyOf(Iterables.concat(GangSources.SUPPORTED, extraSources)), settings);
    KindParser<PodInfo> pods = new PodParser(sources.all()).forKind();
    List<KindParser<?>> all = new ArrayList<>(Kinds.parsers(pods));
    sources.all().forEach(source -> all.addAll(source.kinds()));
    Map<Kind<?>, KindParser<?>> byKind =
        new LinkedHashMap<>(Maps.uniqueIndex(all, KindParser::kind));
    ImmutableSet.Builder<Kind<?>> enabled = ImmutableSet.<Kind<?>>builder().addAll(byKind.keySet());
    ImmutableListMultimap.Builder<RequestSource, Kind<?>> needed = ImmutableListMultimap.builder();
    for (RequestSource source : sources.requestSources()) {
      for (KindParser<?> parser : source.requestParsers(new PodTemplates(pods, shared))) {
        byKind.putIfAbsent(parser.kind(), parser);
        needed.put(source, parser.kind());
        if (source.disabledBy().isEmpty()) {
          enabled.add(parser.kind());
        }
      }
    }
    kindsBySource = needed.build();
    parsers = ImmutableMap.copyOf(byKind);
    watched = enabled.build().asList();
  }

  /** The kinds that a running autoscaler lists and watches. */
  public List<Kind<?>> watchedKinds() {
    return watched;
  }

  /** The kinds that a source's requests need, whether or not they are watched. */
  public List<Kind<?>> kindsOf(RequestSource source) {
    return kindsBySource.get(source);
  }

  /** Every kind that can be parsed. */
  public List<Kind<?>> kinds() {
    return parsers.keySet().asList();
  }

  /** The kind of an object, whatever its version; empty if the kind is not one that is read. */
  public Optional<Kind<?>> kindOf(String apiVersion, String name) {
    String group = apiVersion.substring(0, Math.max(0, apiVersion.indexOf('/')));
    return kinds().stream()
        .filter(kind -> kind.name().equals(name) && kind.group().equals(group))
        .findFirst();
  }

  /** Parses a typed or generic object. A malformed one gives a warning, never an exception. */
  public <F extends ObjectInfo> ParsedObject<F> parse(Kind<F> kind, HasMetadata object) {
    @SuppressWarnings("unchecked") // Each parser is stored under its own kind.
    KindParser<F> forKind = (KindParser<F>) requireNonNull(parsers.get(kind));
    ParseContext context = new ParseContext(shared, kind, object);
    F info;
    try {
      info = forKind.parser().parse(object, context);
    } catch (RuntimeException e) {
      String flaw = context.malformed(e);
      info =
          forKind
              .fallback()
              .parse(context.convert(GenericKubernetesResource.class, object), flaw, context);
    }
    return new ParsedObject<>(context.key(), info, context.warnings());
  }

  /**
   * Makes an object of plain maps and lists.
   *
   * @throws IllegalArgumentException if its metadata is malformed or has no name
   */
  public HasMetadata toObject(Kind<?> kind, Map<?, ?> plain) {
    // Only the head needs converting here. The rest is converted once, by the kind's parser.
    Map<Object, Object> head = new LinkedHashMap<>();
    Map<String, Object> rest = new LinkedHashMap<>();
    ((Map<?, ?>) withoutNulls(plain))
        .forEach(
            (key, value) -> {
              if (HEAD.contains(key)) {
                head.put(key, value);
              } else {
                rest.put(String.valueOf(key), value);
              }
            });
    GenericKubernetesResource object;
    try {
      object = SERIALIZATION.convertValue(head, GenericKubernetesResource.class);
      object.setAdditionalProperties(rest);
    } catch (RuntimeException e) {
      throw new IllegalArgumentException("the metadata of the " + kind.name() + " is malformed", e);
    }
    checkArgument(
        object.getMetadata() != null && !isNullOrEmpty(object.getMetadata().getName()),
        "the %s has no metadata.name",
        kind.name());
    return object;
  }

  public GangSources sources() {
    return sources;
  }

  /** Pods of a lower priority neither get nor keep a node. */
  public int expendablePriority() {
    return expendablePriority;
  }

  public EvictionSettings evictionSettings() {
    return evictionSettings;
  }

  public Pod.Scoring scoringOf(PodInfo pod) {
    return spreadingSchedulers.contains(pod.demand().scheduler())
        ? Pod.Scoring.SPREAD
        : Pod.Scoring.PACK;
  }

  private static Set<String> parseSchedulers(String text) {
    List<String> names = Splitter.on(',').trimResults().omitEmptyStrings().splitToList(text);
    checkArgument(names.stream().allMatch(name -> name.matches("[\\w./-]+")));
    return names.equals(List.of("none")) ? Set.of() : Set.copyOf(names);
  }

  /** The one instance of an immutable value. */
  @SuppressWarnings("unchecked") // Values of different types are never equal here.
  public <T> T share(T value) {
    return (T) shared.intern(value);
  }

  /** To Kubernetes a null is an absent field, whereas fabric8 would take it for a null list. */
  private static Object withoutNulls(Object value) {
    if (value instanceof Map<?, ?> map) {
      Map<Object, Object> copy = new LinkedHashMap<>();
      map.forEach(
          (key, each) -> {
            if (each != null) {
              copy.put(key, withoutNulls(each));
            }
          });
      return copy;
    }
    return value instanceof List<?> list
        ? list.stream().filter(Objects::nonNull).map(ObjectParser::withoutNulls).toList()
        : value;
  }
}
