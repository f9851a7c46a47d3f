package io.nodekeel.scheduling.resources;

import static io.nodekeel.scheduling.Fixtures.resources;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.google.common.collect.Maps;
import io.fabric8.kubernetes.api.model.Quantity;
import io.nodekeel.scheduling.Fixtures;
import io.nodekeel.scheduling.internal.Quantities;
import java.math.BigDecimal;
import java.util.Map;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ResourceListsTest {

  @ParameterizedTest
  @CsvSource({
    "a=1, a=500m, a=1500m",
    "a=1 b=2, a=1 c=3, a=2 b=2 c=3",
    "a=512Mi, a=512Mi, a=1Gi",
    "a=0, a=1Gi, a=1Gi",
    "a=1Ei, a=1, a=1152921504606846977",
    "a=1Ki, a=1m, a=1024001m",
    "a=1e3, a=1k, a=2k",
    "a=1, a=-1, a=0",
    "a=1E, a=1E, a=2E"
  })
  void sumsExactlyAndLeavesItsInputsAlone(String left, String right, String expected) {
    Map<String, Quantity> leftList = resources(left);
    Map<String, Quantity> rightList = resources(right);

    Map<String, Quantity> sum = ResourceLists.sum(leftList, rightList);

    assertThat(Maps.transformValues(sum, Quantity::toString)).isEqualTo(Fixtures.pairs(expected));
    sum.values().forEach(quantity -> quantity.setAmount("7"));
    assertThat(leftList).isEqualTo(resources(left));
    assertThat(rightList).isEqualTo(resources(right));
  }

  @Test
  void nullIsEmpty() {
    assertThat(ResourceLists.sum(null, null)).isEmpty();
    assertThat(ResourceLists.equal(null, Map.of())).isTrue();
  }

  @ParameterizedTest
  @CsvSource({"a=1, a=1000m, true", "a=0, '', false", "a=1, b=1, false", "a=1, a=2, false"})
  void comparesKeysAndAmounts(String left, String right, boolean expected) {
    assertThat(ResourceLists.equal(resources(left), resources(right))).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(strings = {"abc", "1GB", "1e999999999"})
  void refusesAMalformedOrAbsurdQuantity(String text) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> ResourceLists.sum(resources("a=1"), resources("a=" + text)))
        .withMessageContaining(text);
  }

  @Property
  void aSumHasTheAmountOfItsParts(@ForAll long millis, @ForAll int kibibytes) {
    Quantity sum =
        ResourceLists.sum(resources("a=" + kibibytes + "Ki"), resources("a=" + millis + "m"))
            .get("a");

    assertThat(Quantities.amountOf(sum))
        .isEqualByComparingTo(
            BigDecimal.valueOf(millis, 3).add(BigDecimal.valueOf(kibibytes * 1024L)));
  }

  @Test
  void additionSaturates() {
    assertThat(ResourceLists.saturatingAdd(2, 3)).isEqualTo(5);
    assertThat(ResourceLists.saturatingAdd(Long.MAX_VALUE, 1)).isEqualTo(Long.MAX_VALUE);
    assertThat(ResourceLists.saturatingAdd(Long.MAX_VALUE, Long.MAX_VALUE))
        .isEqualTo(Long.MAX_VALUE);
    assertThat(ResourceLists.saturatingAdd(Long.MIN_VALUE, Long.MIN_VALUE))
        .isEqualTo(Long.MIN_VALUE);
    assertThat(ResourceLists.saturatingAdd(Long.MAX_VALUE, Long.MIN_VALUE)).isEqualTo(-1);
  }

  @Test
  void recognisesMigResources() {
    assertThat(ResourceLists.isMigResource("nvidia.com/mig-1g.5gb")).isTrue();
    assertThat(ResourceLists.isMigResource("nvidia.com/mig.strategy")).isFalse();
  }
}
