package io.nodekeel.gcp.machinepool.internal.cloud;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Lists;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.nodekeel.gcp.internal.api.GroupName;
import io.nodekeel.gcp.internal.api.Location;
import io.nodekeel.gcp.machinepool.GcpMachinePool;
import io.nodekeel.gcp.machinepool.internal.BlockedException;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PoolOwnershipTest {
  private static final String GROUP = "projects/p/zones/us-central1-a/instanceGroupManagers/g";

  @Test
  void everyClaimIsReadBackByItsOwnPoolAndByNoOther() throws BlockedException {
    for (List<String> parts :
        Lists.cartesianProduct(
            List.of("a", "gpu.pool-1"),
            List.of("p", "example.com:lab", "projects"),
            List.of("us-central1", "us-central1-a"),
            List.of("", "ns/secret.json", "ns/other/secret", "ns/my secret"))) {
      GroupName group = new GroupName(new Location(parts.get(1), parts.get(2)), "g");
      PoolOwnership claim = new PoolOwnership("ns/" + parts.get(0), "0a1b", group, parts.get(3));

      assertThat(read(parts.get(0), claim.annotation())).contains(claim);
      assertThat(read("copy", claim.annotation())).isEmpty();
    }
  }

  @Test
  void anAnnotationWithAnyOneSlipIsRefusedOrReadWithNothingLost() {
    String whole = "v1 ns/a 0 " + GROUP + " ns/s";
    for (int at = 0; at <= whole.length(); at++) {
      for (String slip : List.of("", " ", "/", "x", "\n", " x")) {
        for (int cut : List.of(0, 1, whole.length())) {
          String text =
              whole.substring(0, at) + slip + whole.substring(Math.min(whole.length(), at + cut));
          try {
            // A group may be given as a URL, and blanks at the end mean nothing.
            read("a", text)
                .ifPresent(
                    claim ->
                        assertThat(claim.annotation())
                            .isEqualTo(text.strip().replace(" /projects/", " projects/")));
          } catch (BlockedException refusal) {
            assertThat(refusal.reason()).isEqualTo("UnreadableClaim");
          }
        }
      }
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "v2 ns/a 0 " + GROUP,
        "v1 ns/a  " + GROUP,
        "v1  0 " + GROUP,
        "v1 ns/a 0 " + GROUP + " secret"
      })
  void aDamagedOrLaterAnnotationBlocksThePool(String text) {
    assertThatThrownBy(() -> read("a", text)).isInstanceOf(BlockedException.class);
  }

  private static Optional<PoolOwnership> read(String name, String annotation)
      throws BlockedException {
    GcpMachinePool pool = new GcpMachinePool();
    pool.setMetadata(
        new ObjectMetaBuilder()
            .withNamespace("ns")
            .withName(name)
            .addToAnnotations(PoolOwnership.ANNOTATION, annotation)
            .build());
    return PoolOwnership.of(pool);
  }
}
