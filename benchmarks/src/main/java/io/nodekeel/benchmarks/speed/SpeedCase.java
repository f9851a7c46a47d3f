package io.nodekeel.benchmarks.speed;

import com.google.common.base.Ascii;
import java.util.Arrays;
import java.util.List;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** The cases, each with the time that it must not exceed at full size. */
enum SpeedCase {
  SCALE_UP(300),
  SCALE_DOWN(500),
  CONSTRAINTS(1_000),
  DEVICES(1_000),
  PASS(100);

  private final int limitMillis;

  SpeedCase(int limitMillis) {
    this.limitMillis = limitMillis;
  }

  /** The cases named, or all if none is. */
  static List<SpeedCase> orAll(List<SpeedCase> named) {
    return named.isEmpty() ? List.of(values()) : named;
  }

  int limitMillis() {
    return limitMillis;
  }

  /** The case with its pods and nodes divided by {@code divisor}. */
  SpeedBenchmark benchmark(int divisor) {
    return switch (this) {
      case SCALE_UP -> new ScaleUpBenchmark(1_000 / divisor);
      case SCALE_DOWN -> new ScaleDownBenchmark(2_000 / divisor);
      case CONSTRAINTS -> new ConstraintsBenchmark(5_000 / divisor);
      case DEVICES -> new DevicesBenchmark(1_000 / divisor);
      case PASS -> new PassBenchmark(5_000 / divisor);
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
