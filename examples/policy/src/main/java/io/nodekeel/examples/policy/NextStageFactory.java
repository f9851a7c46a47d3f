package io.nodekeel.examples.policy;

import io.nodekeel.api.config.Setting;
import io.nodekeel.api.policy.ScalingPolicy;
import io.nodekeel.api.policy.ScalingPolicyFactory;
import java.time.Duration;
import java.util.List;

/** Makes {@code policy: next-stage} available wherever this jar is on the class path. */
public final class NextStageFactory implements ScalingPolicyFactory {
  private static final Setting<Duration> LINGER =
      Setting.duration("linger", "How long room is kept after the first stage.", Duration.ZERO)
          .withDefault("5m");

  @Override
  public String name() {
    return "next-stage";
  }

  @Override
  public List<Setting<?>> settings() {
    return List.of(LINGER);
  }

  @Override
  public ScalingPolicy create(Context context) {
    return new NextStage(context.defaultPolicy(), context.settings().get(LINGER));
  }
}
