package io.nodekeel.kubernetes.internal.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.engine.Brake;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BrakeMapTest {
  @Test
  void readsEveryKey() {
    BrakeMap.ReadResult result =
        BrakeMap.parse(
            Map.of(
                "pause-scale-up",
                "true",
                "pause-scale-down",
                "",
                "pause-groups",
                "a, zone/b\nc",
                "min-size",
                "a=1",
                "max-size",
                "a = 4,\nd=0\n"),
            "here");

    assertThat(result.flaw()).isEmpty();
    assertThat(result.brake())
        .isEqualTo(
            Brake.RELEASED
                .pausingScaleUp()
                .pausingGroup("a")
                .pausingGroup("zone/b")
                .pausingGroup("c")
                .withMinSize("a", 1)
                .withMaxSize("a", 4)
                .withMaxSize("d", 0));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "pause-scaledown|true|pause-scale-down",
        "pause-scale-up|please|must be",
        "max-size|a=-1|GROUP=NUMBER",
        "max-size|4|GROUP=NUMBER"
      })
  void whatCannotBeUnderstoodPausesEverythingAndSaysWhy(String key, String value, String hint) {
    BrakeMap.ReadResult result = BrakeMap.parse(Map.of(key, value), "ConfigMap x/y");

    assertThat(result.brake()).isEqualTo(Brake.RELEASED.pausingScaleUp().pausingScaleDown());
    assertThat(result.flaw()).get().asString().contains("ConfigMap x/y", hint);
  }
}
