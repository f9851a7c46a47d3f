package io.nodekeel.gcp.internal.price;

import com.google.common.collect.Lists;
import io.nodekeel.gcp.internal.api.ProvisioningModel;
import io.nodekeel.gcp.internal.template.VmSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalDouble;

/** The SKUs that an hour of a VM is billed as. Its boot disk, licences and traffic are left out. */
final class Bill {
  private static final int SSD_GIB = 375;
  private static final int Z3_SSD_GIB = 3000;

  private final List<Line> lines;

  /** An amount of the first of some products that the catalogue has. */
  private record Line(double amount, List<String> products) {}

  private Bill(List<Line> lines) {
    this.lines = lines;
  }

  static Bill of(VmSpec vm) {
    // These two SKUs cover the whole machine.
    if (vm.series().equals("a4")) {
      return new Bill(List.of(new Line(vm.gpuCount(), List.of("A4 B200 (1 gpu slice)"))));
    } else if (vm.gpuShare() < 1) {
      return new Bill(List.of(new Line(8 * vm.gpuShare(), List.of("1/8 vGPU no lssd"))));
    }
    List<String> families = familiesOf(vm);
    List<Line> lines = new ArrayList<>();
    lines.add(new Line(billedCpus(vm), Lists.transform(families, family -> family + " Core")));
    lines.add(
        new Line(
            vm.machine().memoryMib() / 1024.0,
            Lists.transform(families, family -> family + " Ram")));
    vm.gpus().forEach(gpus -> lines.add(new Line(gpus.count(), namesOf(gpus.type()))));
    if (vm.localSsds() > 0) {
      int gib = vm.localSsds() * (vm.series().equals("z3") ? Z3_SSD_GIB : SSD_GIB);
      lines.add(new Line(gib, List.of("SSD backed Local Storage")));
    }
    return new Bill(lines);
  }

  /** Empty if any line has no SKU, since a part of the price would make the VM look cheap. */
  OptionalDouble total(Catalogue catalogue, String region, ProvisioningModel model) {
    double total = 0;
    for (Line line : lines) {
      OptionalDouble rate = catalogue.rate(region, model, line.products());
      if (rate.isEmpty() && model == ProvisioningModel.FLEX_START) {
        // Flex-start has a discount on some hardware only.
        rate = catalogue.rate(region, ProvisioningModel.STANDARD, line.products());
      }
      if (rate.isEmpty()) {
        return rate;
      }
      total += line.amount() * rate.getAsDouble();
    }
    return OptionalDouble.of(total);
  }

  private static List<String> familiesOf(VmSpec vm) {
    String type = vm.machineType();
    String series = vm.series();
    if (type.endsWith("-ext")) {
      // Extended memory has a rate of its own, above a limit that Compute does not report.
      return List.of();
    } else if (type.contains("custom-")) {
      return series.equals("n1") ? List.of("Custom") : List.of(series + " Custom", series);
    } else if (type.startsWith("a3-megagpu")) {
      return List.of("A3Plus");
    } else if (type.startsWith("a3-ultragpu")) {
      return List.of("A3Ultra");
    } else if (type.matches("(m1|n1)-(mega|ultra)mem-.*")) {
      return List.of("Memory-optimized");
    } else if (series.equals("c2")) {
      return List.of("Compute optimized");
    }
    // A few types have SKUs of their own, such as M4Ultramem224.
    return List.of(type.replace("-", ""), series, series + " Memory-optimized");
  }

  /** An E2 with shared cores shows two vCPUs, and is billed for a part of one. */
  private static double billedCpus(VmSpec vm) {
    return switch (vm.machineType().replaceFirst("^e2-(?:custom-)?([a-z]+).*", "$1")) {
      case "micro" -> 0.25;
      case "small" -> 0.5;
      case "medium" -> 1;
      default -> vm.machine().cpus();
    };
  }

  /** Most accelerator types are made of the same words as their SKUs. */
  private static List<String> namesOf(String acceleratorType) {
    return switch (acceleratorType) {
      case "nvidia-rtx-pro-6000" -> List.of("RTX 6000 96GB");
      case "nvidia-h100-mega-80gb" -> List.of(acceleratorType, "H100 80GB Plus");
      default -> List.of(acceleratorType);
    };
  }
}
