package io.nodekeel.gcp.internal.api;

import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.api.config.Settings;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** No call is made here. */
class EndpointsTest {
  @Test
  void googlesHostsAreUsedOnlyWithGooglesCompute() {
    Endpoints google =
        new Endpoints(
            "https://cloudbilling.googleapis.com",
            "https://container.googleapis.com",
            "https://cloudresourcemanager.googleapis.com");
    String own = "https://compute.invalid:443";

    assertThat(read(Map.of())).isEqualTo(google);
    assertThat(read(Map.of("endpoint", "https://compute.googleapis.com/compute/v1/")))
        .isEqualTo(google);
    assertThat(read(Map.of("endpoint", own))).isEqualTo(new Endpoints(own, own, own));
    assertThat(read(Map.of("endpoint", own, "gke-endpoint", "https://gke.invalid")))
        .isEqualTo(new Endpoints(own, "https://gke.invalid:443", own));
  }

  private static Endpoints read(Map<String, String> values) {
    Settings settings = Settings.of(values);
    return Endpoints.read(settings, ConnectionSettings.read(settings).endpoint());
  }
}
