package io.nodekeel.kubernetes.internal.parse;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import io.nodekeel.api.config.Settings;
import io.nodekeel.kubernetes.internal.autoscaling.CapacityBufferSource;
import io.nodekeel.kubernetes.internal.autoscaling.ConsumerSource;
import io.nodekeel.kubernetes.internal.autoscaling.ProvisioningRequestSource;
import io.nodekeel.kubernetes.internal.coscheduling.CoschedulingSource;
import io.nodekeel.kubernetes.internal.kai.KaiSource;
import io.nodekeel.kubernetes.internal.kind.Lister;
import io.nodekeel.kubernetes.internal.labels.LabelSource;
import io.nodekeel.kubernetes.internal.objects.PodInfo;
import io.nodekeel.kubernetes.internal.source.Binding;
import io.nodekeel.kubernetes.internal.source.BindingApi;
import io.nodekeel.kubernetes.internal.source.GangSource;
import io.nodekeel.kubernetes.internal.source.RequestSource;
import io.nodekeel.kubernetes.internal.volcano.VolcanoSource;
import io.nodekeel.kubernetes.internal.workload.PodGroupSource;
import io.nodekeel.kubernetes.internal.workload.WorkloadSource;
import java.util.List;
import java.util.Optional;

/** The sources of gangs and of requests in one cluster. Immutable. */
public final class GangSources {
  /** Every supported source. If several would claim a pod, the first has it. */
  static final ImmutableList<GangSource.Factory> SUPPORTED =
      ImmutableList.of(
          KaiSource.FACTORY,
          VolcanoSource.FACTORY,
          PodGroupSource.FACTORY,
          WorkloadSource.FACTORY,
          CoschedulingSource.FACTORY,
          ConsumerSource.FACTORY,
          LabelSource.FACTORY);

  private final ImmutableMap<String, GangSource> byName;
  private final ImmutableList<BindingApi> bindingApis;
  private final ImmutableList<RequestSource> requestSources;

  GangSources(List<GangSource.Factory> factories, Settings settings) {
    byName =
        Maps.uniqueIndex(
            factories.stream().map(factory -> factory.create().apply(settings)).toList(),
            GangSource::name);
    bindingApis =
        all().stream().flatMap(source -> source.bindingApi().stream()).collect(toImmutableList());
    requestSources =
        ImmutableList.<RequestSource>builder()
            .addAll(Iterables.filter(all(), RequestSource.class))
            .add(new ProvisioningRequestSource(settings), new CapacityBufferSource(settings))
            .build();
  }

  public List<GangSource> all() {
    return byName.values().asList();
  }

  public GangSource named(String name) {
    return requireNonNull(byName.get(name));
  }

  public List<RequestSource> requestSources() {
    return requestSources;
  }

  public List<BindingApi> bindingApis() {
    return bindingApis;
  }

  /** The request to bind this pod, whichever scheduler made it. */
  public Optional<Binding> bindingOf(PodInfo pod, Lister lister) {
    for (BindingApi api : bindingApis) {
      Optional<Binding> binding = Binding.of(pod, api.kind(), lister);
      if (binding.isPresent()) {
        return binding;
      }
    }
    return Optional.empty();
  }
}
