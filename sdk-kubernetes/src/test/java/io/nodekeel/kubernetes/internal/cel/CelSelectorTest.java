package io.nodekeel.kubernetes.internal.cel;

import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.api.cluster.Device;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CelSelectorTest {
  private static final String DRIVER = "gpu.nvidia.com";
  private static final Device GPU =
      Device.builder(DRIVER, "gpu-0")
          .attribute("uuid", "GPU-0")
          .attribute("productName", "NVIDIA H100")
          .attribute("numa", 1)
          .attribute("healthy", true)
          .attribute("cuda", new Device.Version("9.0.0"))
          .attribute("resource.kubernetes.io/pcieRoot", "pci0")
          .capacity("memory", 80L << 30)
          .build();

  @ParameterizedTest
  @ValueSource(
      strings = {
        "device.driver == 'gpu.nvidia.com' && !device.allowMultipleAllocations",
        "GPU.numa == 1 && GPU.numa < 1.5 && GPU.healthy",
        "device.attributes['resource.kubernetes.io'].pcieRoot == 'pci0' && !has(GPU.pcieRoot)",
        "device.attributes['unknown'].size() == 0 && !has(device.capacity['unknown'].memory)",
        "!('unknown' in device.attributes) && 'uuid' in GPU && GPU.numa in [0.5, 1.0] && !(GPU.uuid in ['a'])",
        "GPU.?absent.orValue(2) == 2 && GPU[?'numa'].hasValue()",
        "cel.bind(gpu, GPU, gpu.productName.upperAscii().split(' ')[1] == 'H100')",
        "MEMORY == quantity('81920Mi') && MEMORY.compareTo(quantity('80G')) == 1",
        "MEMORY.isLessThan(quantity('1e11')) && MEMORY.isGreaterThan(quantity('-1'))",
        "MEMORY.sub(quantity('79Gi')).add(1).asInteger() == 1073741825",
        "!quantity('1500m').isInteger() && quantity('1500m').asApproximateFloat() == 1.5",
        "sign(quantity('-2k')) == -1 && isQuantity('1Ki') && !isQuantity('1KB')",
        "GPU.cuda == semver('9.0.0+build') && GPU.cuda.major() == 9 && GPU.cuda.patch() == 0",
        "GPU.cuda.isLessThan(semver('10.0.0')) && GPU.cuda.isGreaterThan(semver('9.0.0-rc.1'))",
        "semver('1.0.0-rc.2').isLessThan(semver('1.0.0-rc.10')) && semver('1.0.0-9').isLessThan(semver('1.0.0-a'))",
        "semver('v09.1', true).minor() == 1 && !isSemver('9.1') && isSemver('9.1', true)",
        "GPU.productName.matches('H1') && GPU.productName.findAll('[0-9]', 2) == ['1', '0']",
        "[1, 3].isSorted() && [1, 3].sum() == 4 && ['b', 'a'].min() == 'a' && [1.5, 2.5].max() == 2.5",
        "['a', 'b', 'a'].indexOf('a') == 0 && ['a', 'b', 'a'].lastIndexOf('a') == 2 && 'ab'.indexOf('b') == 1",
        "sets.contains([1, 2], [GPU.numa]) && GPU.uuid.includes('GPU-0')",
        "GPU.exists(name, value, name == 'numa' && value == 1)",
        "GPU.absent == 1 || true"
      })
  void matches(String expression) {
    assertThat(selector(expression).verdict(GPU, DRIVER)).isEqualTo(Verdict.of(true));
    assertThat(selector("!(" + expression + ")").verdict(GPU, DRIVER)).isEqualTo(Verdict.of(false));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "GPU.absent == 1 | absent",
        "GPU.numa | not true or false",
        "GPU.numa == | mismatched input",
        "ip('10.0.0.1').family() == 4 | undeclared reference to 'ip'",
        "MEMORY.isLessThan(quantity('80 GB')) | '80 GB' is no quantity",
        "GPU.uuid.major() == 1 | major"
      })
  void saysWhyItCannotBeEvaluated(String expression, String words) {
    Verdict verdict = selector(expression).verdict(GPU, DRIVER);

    assertThat(verdict.matches()).isFalse();
    assertThat(verdict.failure()).contains(words).doesNotContain("\n", "<input>");
  }

  @Test
  void stopsLoopsAndGrowthThatCostTooMuch() {
    String loops = "[0, 1, 2, 3, 4, 5, 6, 7, 8, 9].all(x, ".repeat(9) + "true" + ")".repeat(9);
    String doubling =
        "cel.bind(s, 'ab', "
            + "cel.bind(s, s + s + s + s, ".repeat(20)
            + "s != ''"
            + ")".repeat(21);

    for (String expression : List.of(loops, doubling, "(" + doubling + ") || true")) {
      assertThat(selector(expression).verdict(GPU, DRIVER).failure()).contains("costs more than");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "GPU.uuid == 'GPU-0'",
        "GPU['uuid'] == 'GPU-0'",
        "GPU.?uuid.orValue('') == 'GPU-0'",
        "GPU['uu' + 'id'] == 'GPU-0'",
        "cel.bind(gpu, GPU, gpu.uuid == 'GPU-0')",
        "cel.bind(d, device, d.attributes[d.driver].uuid == 'GPU-0')",
        "GPU.exists(name, value, value == 'GPU-0')"
      })
  void aKeptResultNeverServesADeviceThatDiffersInWhatIsRead(String expression) {
    CelSelector selector = selector(expression);

    assertThat(selector.verdict(GPU, DRIVER).matches()).isTrue();
    assertThat(selector.verdict(GPU.toBuilder().attribute("uuid", "GPU-1").build(), DRIVER))
        .isEqualTo(Verdict.of(false));
  }

  @Test
  void aKeptResultServesDevicesThatDifferInNothingThatIsRead() {
    CelSelector selector = selector("GPU.absent == 1");

    assertThat(selector.verdict(GPU.toBuilder().attribute("uuid", "GPU-1").build(), DRIVER))
        .isSameAs(selector.verdict(GPU, DRIVER));
  }

  private static CelSelector selector(String expression) {
    return new CelSelector(
        expression
            .replaceAll("GPU(?!-)", "device.attributes['gpu.nvidia.com']")
            .replace("MEMORY", "device.capacity['gpu.nvidia.com'].memory"));
  }
}
