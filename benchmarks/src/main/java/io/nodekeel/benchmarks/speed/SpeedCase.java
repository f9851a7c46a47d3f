package io.nodekeel.benchmarks.speed;

import com.google.common.base.Ascii;
import java.util.Arrays;
import java.util.List;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** What can be timed. */
enum SpeedCase {
  SCALE_UP,
  SCALE_DOWN,
  CONSTRAINTS,
  DEVICES,
  PASS,
  SPREAD_SERVICES,
  LONG_QUEUE,
  GANG_BACKLOG,
  OWN_SHAPES,
  NO_FIT;

  /** The cases named, or all if none is. */
  static List<SpeedCase> orAll(List<SpeedCase> named) {
    return named.isEmpty() ? List.of(values()) : named;
  }

  /** The case with its pods and nodes divided by {@code divisor}. */
  SpeedBenchmark benchmark(int divisor) {
    return switch (this) {
      case SCALE_UP -> new ScaleUpBenchmark(1_000 / divisor);
      case SCALE_DOWN -> new ScaleDownBenchmark(2_000 / divisor);
      case CONSTRAINTS -> new ConstraintsBenchmark(5_000 / divisor);
      case DEVICES -> new DevicesBenchmark(1_000 / divisor);
      case PASS -> new PassBenchmark(5_000 / divisor);
      case SPREAD_SERVICES -> VariedBenchmark.spreadServices(5_000 / divisor);
      case LONG_QUEUE -> VariedBenchmark.longQueue(50_000 / divisor);
      case GANG_BACKLOG -> VariedBenchmark.gangBacklog(2_000 / divisor);
      case OWN_SHAPES -> VariedBenchmark.ownShapes(3_000 / divisor);
      case NO_FIT -> VariedBenchmark.noFit(5_000 / divisor);
    };
  }

  @Override
  public String toString() {
    return Ascii.toLowerCase(name()).replace('_', '-');
  }

  static final class Converter implements ITypeConverter<SpeedCase> {
    @Override
    public SpeedCase convert(String name) {
      return Arrays.stream(values())
          .filter(each -> each.toString().equals(name))
          .findAny()
          .orElseThrow(
              () -> new TypeConversionException("expected one of " + Arrays.toString(values())));
    }
  }
}
