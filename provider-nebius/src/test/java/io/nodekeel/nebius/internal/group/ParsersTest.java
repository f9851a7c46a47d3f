package io.nodekeel.nebius.internal.group;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.StringLength;

class ParsersTest {
  @Property(seed = "1", tries = 200)
  void aProviderIdIsAUriWhoseAuthorityIsTheInstance(
      @ForAll @Chars({'e', '0', '9', 'z'}) @StringLength(min = 1, max = 30) String suffix) {
    String id = "computeinstance-" + suffix;
    String providerId = Vm.providerId(id);

    assertThat(URI.create(providerId)).hasScheme("nebius").hasAuthority(id);
    assertThat(Vm.idIn(providerId)).contains(id);
    assertThat(
            List.of(
                id,
                "gce://" + id,
                "nebius://computedisk-" + suffix,
                providerId + "/a",
                providerId + "\n"))
        .allSatisfy(other -> assertThat(Vm.idIn(other)).isEmpty());
  }

  @Property(seed = "2", tries = 200)
  void boundsReadBackFromTheirLabel(
      @ForAll @IntRange(max = 9999) int min, @ForAll @IntRange(max = 9999) int max) {
    Bounds bounds = new Bounds(min, max);

    assertThat(Bounds.fromLabel(bounds.toLabel())).contains(bounds);
    assertThat(Bounds.fromLabel("v1-" + min + "-" + max)).contains(bounds);
    assertThat(Bounds.fromLabel("v2-" + min + "-" + max)).isEmpty();
  }

  @Property(seed = "3", tries = 2000)
  void anyTextGivesWhatItSpellsOrNothing(@ForAll("jumbles") String rest) {
    String providerId = "nebius://computeinstance-" + rest;
    String label = "v1-" + rest;

    assertThat(Vm.idIn(providerId).map(Vm::providerId).orElse(providerId)).isEqualTo(providerId);
    assertThat(Bounds.fromLabel(label).map(Bounds::toLabel).orElse(label)).isEqualTo(label);
  }

  @Provide
  Arbitrary<String> jumbles() {
    return Arbitraries.of("1", "7-", "9999999999", "-", "a", "/", " ", "\n", "\u0665")
        .list()
        .ofMaxSize(4)
        .map(parts -> String.join("", parts));
  }
}
