package io.nodekeel.kubernetes.internal.objects;

import static com.google.common.base.Strings.isNullOrEmpty;
import static com.google.common.base.Strings.nullToEmpty;
import static java.util.Objects.requireNonNullElse;

import com.google.common.math.LongMath;
import com.google.common.primitives.Ints;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceRequest;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceSlice;
import io.nodekeel.kubernetes.internal.kind.ObjectInfo;
import io.nodekeel.kubernetes.internal.kind.ParseContext;
import io.nodekeel.scheduling.client.ResourceClaimReader;
import io.nodekeel.scheduling.resources.DraClaims;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The summaries of Dynamic Resource Allocation objects. GPUs are only counted, not told apart. */
public final class Dra {
  private Dra() {}

  /**
   * A ResourceClaim.
   *
   * @param byCountAlone whether it asks for nothing but a number of GPUs
   */
  public record Claim(int gpus, boolean byCountAlone, boolean allocated) implements ObjectInfo {
    static Claim read(HasMetadata object, ParseContext context) {
      ResourceClaim claim =
          object instanceof ResourceClaim typed ? typed : ResourceClaimReader.toV1(object);
      var devices = claim.getSpec().getDevices();
      long gpus =
          DraClaims.gpuCounts(List.of(claim)).values().stream().reduce(0L, LongMath::saturatedAdd);
      return new Claim(
          Ints.saturatedCast(gpus),
          devices == null
              || (devices.getConstraints().isEmpty()
                  && devices.getRequests().stream().allMatch(Claim::isByCount)),
          claim.getStatus() != null && claim.getStatus().getAllocation() != null);
    }

    private static boolean isByCount(DeviceRequest request) {
      var exactly = request.getExactly();
      return exactly != null
          && DraClaims.isGpuDeviceClass(nullToEmpty(exactly.getDeviceClassName()))
          && "ExactCount".equals(exactly.getAllocationMode())
          && exactly.getSelectors().isEmpty();
    }
  }

  /** A ResourceSlice with GPUs of one node. Only the latest generation of a pool is valid. */
  public record Slice(String node, String pool, long generation, int gpus) implements ObjectInfo {
    static @Nullable Slice read(ResourceSlice slice, ParseContext context) {
      var spec = slice.getSpec();
      if (isNullOrEmpty(spec.getNodeName()) || !DraClaims.isGpuDeviceClass(spec.getDriver())) {
        return null;
      }
      return new Slice(
          context.text(spec.getNodeName()),
          spec.getDriver() + "/" + spec.getPool().getName(),
          requireNonNullElse(spec.getPool().getGeneration(), 0L),
          spec.getDevices() == null ? 0 : spec.getDevices().size());
    }

    @Override
    public List<String> indexKeys() {
      return List.of(node);
    }
  }
}
