package io.nodekeel.kubernetes.internal.dra;

import static com.google.common.collect.ImmutableList.toImmutableList;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import io.nodekeel.api.cluster.Device;
import io.nodekeel.api.internal.device.GpuDevices;
import io.nodekeel.kubernetes.internal.cel.CelSelector;
import io.nodekeel.kubernetes.internal.cel.Verdict;
import io.nodekeel.kubernetes.internal.kind.Fields;
import io.nodekeel.kubernetes.internal.kind.ParseContext;
import java.util.List;

/**
 * The devices that a request accepts.
 *
 * @param expressions those of the class, once it is known, and then the request's own
 * @param anyWholeGpu whether the class is not known, and is taken by its name to be that of GPUs
 */
public record DeviceSelector(
    String className, ImmutableList<CelSelector> expressions, boolean anyWholeGpu) {

  private static final int LONGEST_QUOTE = 120;

  /** {@code selectors} is the field of that name. */
  static ImmutableList<CelSelector> read(Fields selectors, ParseContext context) {
    return selectors.items().stream()
        .map(
            each ->
                context.share(new CelSelector(each.get("cel").get("expression").requiredText())))
        .collect(toImmutableList());
  }

  DeviceSelector after(List<CelSelector> ofClass) {
    return new DeviceSelector(
        className, ImmutableList.copyOf(Iterables.concat(ofClass, expressions)), false);
  }

  Verdict verdict(Device device) {
    if (anyWholeGpu) {
      return Verdict.of(GpuDevices.isWhole(device));
    } else if (!device.driver().equals(GpuDevices.UNKNOWN_DRIVER)) {
      return verdict(device, device.driver());
    }
    // A driver names its class of whole GPUs after itself.
    Verdict asNamesake =
        GpuDevices.isGpuDriver(className) ? verdict(device, className) : Verdict.of(false);
    return asNamesake.equals(Verdict.of(false))
        ? verdict(device, GpuDevices.NVIDIA_DRIVER)
        : asNamesake;
  }

  private Verdict verdict(Device device, String driver) {
    for (CelSelector expression : expressions) {
      Verdict verdict = expression.verdict(device, driver);
      if (verdict.failure() != null) {
        return Verdict.failed(
            "the selector "
                + Ascii.truncate(expression.toString(), LONGEST_QUOTE, "...")
                + " fails: "
                + verdict.failure());
      } else if (!verdict.matches()) {
        return verdict;
      }
    }
    return Verdict.of(true);
  }
}
