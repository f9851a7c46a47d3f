package io.nodekeel.kubernetes.internal.autoscaling;

import com.google.common.collect.ImmutableList;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.nodekeel.api.cluster.CapacityRequest;
import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.config.Setting;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.kubernetes.internal.PlainText;
import io.nodekeel.kubernetes.internal.autoscaling.ObservedStatus.Verdict;
import io.nodekeel.kubernetes.internal.kind.Kind;
import io.nodekeel.kubernetes.internal.kind.KindParser;
import io.nodekeel.kubernetes.internal.kind.Lister;
import io.nodekeel.kubernetes.internal.source.PodGroupState;
import io.nodekeel.kubernetes.internal.source.RequestSource;
import io.nodekeel.kubernetes.internal.source.RequestState;
import io.nodekeel.kubernetes.internal.source.StatusUpdate;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Asks for the standing room of each CapacityBuffer, and reports whether it is there. */
public final class CapacityBufferSource implements RequestSource {
  public static final Setting<Boolean> ENABLED =
      Setting.flag(
              "kubernetes.capacity-buffers", "Whether CapacityBuffers are bought for and answered.")
          .withDefault("false");

  private static final String READY = "ReadyForProvisioning";
  private static final String PROVISIONING = "Provisioning";

  /** A buffer has no priority, so it is served by age, and never counts as expendable. */
  private static final PodGroupState ALONE =
      PodGroupState.builder().priority(Integer.MAX_VALUE).build();

  private final boolean enabled;

  public CapacityBufferSource(Settings settings) {
    enabled = settings.get(ENABLED);
  }

  @Override
  public Kind<?> requestKind() {
    return AutoscalingKinds.CAPACITY_BUFFER;
  }

  @Override
  public List<KindParser<?>> requestParsers(TemplateParser templates) {
    List<KindParser<?>> parsers = new ArrayList<>();
    parsers.add(
        KindParser.of(
            AutoscalingKinds.CAPACITY_BUFFER,
            GenericKubernetesResource.class,
            CapacityBufferInfo::read));
    parsers.add(TemplateOwner.parser(TemplateOwner.POD_TEMPLATE, templates));
    TemplateOwner.WORKLOADS.forEach(kind -> parsers.add(TemplateOwner.parser(kind, templates)));
    return parsers;
  }

  @Override
  public Optional<String> disabledBy() {
    return enabled ? Optional.empty() : Optional.of(ENABLED.key());
  }

  @Override
  public Optional<RequestState> request(String key, Lister lister, Instant now) {
    CapacityBufferInfo buffer = lister.find(AutoscalingKinds.CAPACITY_BUFFER, key).orElseThrow();
    BufferSize size = BufferSize.of(buffer, lister);
    if (size instanceof BufferSize.Resolved resolved) {
      return Optional.of(
          new RequestState(
              buffer.id(),
              CapacityRequest.Kind.BUFFER,
              buffer.createdAt(),
              ImmutableList.of(
                  new RequestState.StandIns(
                      Gang.DEFAULT_POD_SET, resolved.template(), resolved.pods())),
              ALONE,
              /* booked= */ false,
              null));
    }
    return Optional.of(
        RequestState.held(
            buffer.id(),
            CapacityRequest.Kind.BUFFER,
            buffer.createdAt(),
            ((BufferSize.Unresolved) size).cause()));
  }

  @Override
  public List<StatusUpdate> statusUpdates(
      Lister lister, Function<String, Optional<Reason>> answers, Instant now) {
    List<StatusUpdate> updates = new ArrayList<>();
    for (CapacityBufferInfo buffer :
        lister.byIndex(AutoscalingKinds.CAPACITY_BUFFER, AutoscalingKinds.ANSWERED)) {
      BufferSize size = BufferSize.of(buffer, lister);
      verdicts(size, answers.apply(buffer.id()))
          .flatMap(
              verdicts ->
                  buffer.status().update(requestKind(), verdicts, changedFields(buffer, size), now))
          .ifPresent(updates::add);
    }
    return updates;
  }

  /** Empty until a plan has seen the buffer as it is now, so that the status is of one moment. */
  private static Optional<List<Verdict>> verdicts(BufferSize size, Optional<Reason> answer) {
    if (size instanceof BufferSize.Unresolved lack) {
      return answer
          .map(PlainText::of)
          .map(
              message ->
                  List.of(
                      new Verdict(READY, false, lack.reason(), message),
                      new Verdict(PROVISIONING, false, "NotReadyForProvisioning", message)));
    }
    Verdict ready = new Verdict(READY, true, "Resolved", "Its shape and size are known.");
    if (((BufferSize.Resolved) size).pods() == 0) {
      return Optional.of(
          List.of(ready, new Verdict(PROVISIONING, false, "BufferEmpty", "It asks for no pods.")));
    }
    return answer.map(
        reason -> {
          boolean fits = reason.code() == Reason.Code.FITS_EXISTING_NODE;
          return List.of(
              ready,
              new Verdict(
                  PROVISIONING,
                  fits,
                  fits ? "FitsExistingCapacity" : "RequiresNewCapacity",
                  PlainText.of(reason)));
        });
  }

  /** A null removes the field. */
  private static Map<String, ?> changedFields(CapacityBufferInfo buffer, BufferSize size) {
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    fields.put("provisioningStrategy", CapacityBufferInfo.STRATEGY);
    fields.put("replicas", 0);
    fields.put("podTemplateRef", null);
    fields.put("podTemplateGeneration", null);
    CapacityBufferInfo.Spec spec = buffer.spec();
    if (size instanceof BufferSize.Resolved resolved && spec != null) {
      fields.put("replicas", resolved.pods());
      if (spec.ownerKind() == TemplateOwner.POD_TEMPLATE) {
        String key = spec.ownerKey();
        fields.put("podTemplateRef", Map.of("name", key.substring(key.indexOf('/') + 1)));
        fields.put("podTemplateGeneration", resolved.generation());
      }
    }
    // Compared as text, since a parsed number may be an Integer or a Long.
    fields
        .entrySet()
        .removeIf(
            field ->
                String.valueOf(field.getValue())
                    .equals(String.valueOf(buffer.reported().get(field.getKey()))));
    return fields;
  }
}
