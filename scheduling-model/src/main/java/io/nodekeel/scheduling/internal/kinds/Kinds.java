package io.nodekeel.scheduling.internal.kinds;

import com.google.common.collect.ImmutableList;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.nodekeel.scheduling.model.KaiResource;
import io.nodekeel.scheduling.model.binding.BindRequest;
import io.nodekeel.scheduling.model.config.KaiConfig;
import io.nodekeel.scheduling.model.podgroup.PodGroup;
import io.nodekeel.scheduling.model.queue.Queue;
import io.nodekeel.scheduling.model.shard.SchedulingShard;
import io.nodekeel.scheduling.model.topology.Topology;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** KAI's six kinds. */
public final class Kinds {
  public static final ImmutableList<Class<? extends KaiResource<?, ?>>> ALL =
      ImmutableList.of(
          Queue.class,
          PodGroup.class,
          BindRequest.class,
          Topology.class,
          KaiConfig.class,
          SchedulingShard.class);

  private Kinds() {}

  public static Optional<Class<? extends KaiResource<?, ?>>> find(
      @Nullable String apiVersion, @Nullable String kind) {
    return ALL.stream()
        .filter(
            type ->
                HasMetadata.getApiVersion(type).equals(apiVersion)
                    && HasMetadata.getKind(type).equals(kind))
        .findFirst();
  }
}
