package io.nodekeel.kubernetes;

import static io.nodekeel.kubernetes.fixtures.SharedPlane.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.nodekeel.engine.Brake;
import io.nodekeel.engine.Decision;
import io.nodekeel.kubernetes.fixtures.CountingGroup;
import io.nodekeel.kubernetes.fixtures.SharedPlane;
import io.nodekeel.kubernetes.internal.store.BrakeMap;
import io.nodekeel.kubernetes.internal.store.ConfigMapStore;
import io.nodekeel.testkit.controlplane.RequiresControlPlane;
import java.io.IOException;
import java.io.InputStream;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * ConfigMaps that released versions and their operators have written must be read by all later
 * ones. Add samples when a format grows, and never edit one.
 */
@RequiresControlPlane
class StoredStateTest {
  @RegisterExtension static final SharedPlane PLANE = new SharedPlane();

  private final KubernetesClient client = PLANE.client();

  @Test
  void theStateIsTakenOver() throws IOException {
    client.resource(sample("state.yaml")).create();
    CountingGroup resumed = new CountingGroup("zone/a_b");

    try (KubernetesAutoscaler autoscaler =
        PLANE
            .autoscaler("sample", resumed, new CountingGroup("resting"))
            .clock(Clock.fixed(Instant.parse("2030-01-01T00:00:00Z"), ZoneOffset.UTC))
            .start()) {
      eventually().untilAsserted(() -> assertThat(resumed.target).hasValue(3));
      eventually()
          .untilAsserted(() -> assertThat(PLANE.status("sample")).contains("2030-01-01T00:08:00Z"));
      assertThat(autoscaler.health().problems()).isEmpty();
    }
  }

  @Test
  void theBrakeIsUnderstood() throws IOException {
    client
        .resource(
            sample("brake.yaml").edit().editMetadata().withName("brake").endMetadata().build())
        .create();

    BrakeMap.ReadResult context = new BrakeMap(client, "default", "brake").read();

    assertThat(context.flaw()).isEmpty();
    assertThat(context.brake())
        .isEqualTo(
            Brake.RELEASED
                .pausingScaleDown()
                .pausingGroup("h100")
                .pausingGroup("zone/l4")
                .withMinSize("h100", 1)
                .withMaxSize("h100", 4)
                .withMaxSize("zone/l4", 0));
  }

  @Test
  void stateOfANewerFormatIsReportedAndNeverOverwritten() throws IOException {
    ConfigMap newer = sample("state.yaml");
    newer.getMetadata().setName("newer-state");
    newer.getMetadata().setAnnotations(Map.of("nodekeel.io/format-version", "2"));
    ConfigMap stored = client.resource(newer).create();
    CountingGroup group = new CountingGroup("a");
    group.min = 1;
    List<Decision> heard = new CopyOnWriteArrayList<>();

    try (KubernetesAutoscaler autoscaler =
        PLANE.autoscaler("newer", group).engine(engine -> engine.listener(heard::add)).start()) {
      eventually()
          .until(() -> heard.stream().anyMatch(each -> each.toString().contains("format 2")));
      assertThat(autoscaler.health().isLive()).isTrue();
    }

    assertThatThrownBy(
            () ->
                new ConfigMapStore(client, "default", "newer-state").compareAndSet("k", null, "v"))
        .hasMessageContaining("run the newer release");
    assertThat(client.resource(newer).get()).isEqualTo(stored);
    assertThat(group.target).hasValue(0);
  }

  private ConfigMap sample(String name) throws IOException {
    try (InputStream text =
        StoredStateTest.class.getResourceAsStream("/stored-state/format-1/" + name)) {
      return client.getKubernetesSerialization().unmarshal(text, ConfigMap.class);
    }
  }
}
