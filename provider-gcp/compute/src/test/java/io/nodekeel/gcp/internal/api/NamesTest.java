package io.nodekeel.gcp.internal.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;

class NamesTest {
  @Property(seed = "1", tries = 2000)
  void anyTextIsTheProviderIdOfItsPartsOrNone(@ForAll("jumbles") String rest) {
    String text = "gce://" + rest;
    List<String> parts = List.of(rest.split("/", -1));
    boolean valid =
        parts.size() == 3 && parts.stream().noneMatch(part -> part.isEmpty() || part.contains(" "));

    assertThat(
            ProviderId.parse(text)
                .map(id -> List.of(id.project(), id.zone(), id.name()))
                .orElse(null))
        .isEqualTo(valid ? parts : null);
  }

  @Property(seed = "2", tries = 200)
  void aGroupIsFoundInItsPathAndItsUrl(
      @ForAll @Chars({'a', '1', '-'}) @StringLength(min = 1, max = 63) String name,
      @ForAll boolean zonal) {
    Location location = new Location("example.com:p", zonal ? "us-east4-c" : "us-east4");
    GroupName group = new GroupName(location, name);
    URI url = URI.create("https://compute.example/compute/v1/").resolve(group.path());

    assertThat(GroupName.parse(group.path())).contains(group);
    assertThat(GroupName.parse(url.toString())).contains(group);
    assertThat(GroupName.parse(url + "/" + name)).isEmpty();
    assertThat(location.isZone()).isEqualTo(zonal);
    assertThat(location.region()).isEqualTo("us-east4");
  }

  @Provide
  Arbitrary<String> jumbles() {
    return Arbitraries.of("a", "us-east4-c/", "p/", "/", ":", " ", "%2F")
        .list()
        .ofMaxSize(6)
        .map(parts -> String.join("", parts));
  }
}
