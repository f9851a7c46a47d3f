package io.nodekeel.kubernetes.internal.lead;

import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.kubernetes.internal.store.BrakeMap;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;

class TermsTest {
  @Test
  void anErrorThatKeepsTheEngineFromStartingIsAProblem() {
    Terms terms =
        new Terms(
            () -> OptionalLong.of(1),
            leads -> {
              throw new NoClassDefFoundError("com/example/CloudClient");
            },
            () -> BrakeMap.Reading.NONE);

    terms.reconcile();

    assertThat(terms.isLeading()).isFalse();
    assertThat(terms.troubles())
        .singleElement()
        .asString()
        .contains("cannot start", "com/example/CloudClient");
  }
}
