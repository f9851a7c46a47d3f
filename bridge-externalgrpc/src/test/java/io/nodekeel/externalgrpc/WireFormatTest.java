package io.nodekeel.externalgrpc;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.base.Ascii;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Descriptors.MethodDescriptor;
import io.nodekeel.externalgrpc.internal.wire.Wire;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("shared-data")
class WireFormatTest {
  private static final String PACKAGE = Wire.getDescriptor().getPackage() + ".";

  private List<String> upstream;

  @BeforeEach
  void readTable() throws IOException {
    Path table =
        Path.of(System.getProperty("nodekeel.shared", "shared"), "data", "externalgrpc-wire.tsv");
    if (!Files.exists(table)) {
      assertNotEquals("true", System.getenv("CI"), table + " is required in CI");
    }
    assumeTrue(Files.exists(table), table + " is absent");
    upstream = Files.readAllLines(table);
  }

  @Test
  void servesEveryMethodButTheOneWhoseAnswerWouldHarm() {
    assertThat(Wire.getDescriptor().getServices().get(0).getMethods())
        .map(WireFormatTest::rowOf)
        .hasSameElementsAs(
            upstream.stream()
                .filter(row -> row.startsWith("rpc") && !row.contains("NodeGroupGetOptions"))
                .toList());
  }

  @Test
  void everyFieldIsAsDeclaredUpstreamButForTwoThatOlderReleasesUse() {
    List<String> ours = new ArrayList<>();
    Wire.getDescriptor().getMessageTypes().forEach(message -> addRows(message, ours));

    assertThat(ours)
        .hasSizeGreaterThan(50)
        .filteredOn(row -> !upstream.contains(row))
        .containsExactly(
            "field\t" + PACKAGE + "NodeGroupTemplateNodeInfoResponse\tnodeInfo\t1\tbytes\tsingular",
            "field\t" + PACKAGE + "PricingPodPriceRequest\tpod\t1\tbytes\tsingular");
  }

  private static void addRows(Descriptor message, List<String> rows) {
    String name = message.getFullName();
    if (message.getFields().isEmpty()) {
      rows.add(row("field", name, "-", "-", "-", "empty"));
    }
    for (FieldDescriptor field : message.getFields()) {
      String label = field.isMapField() ? "map" : field.isRepeated() ? "repeated" : "singular";
      rows.add(row("field", name, field.getName(), field.getNumber(), typeOf(field), label));
    }
    message.getEnumTypes().stream()
        .flatMap(type -> type.getValues().stream())
        .map(v -> row("enum", v.getType().getFullName(), v.getName(), v.getNumber(), "-", "-"))
        .forEach(rows::add);
  }

  private static String typeOf(FieldDescriptor field) {
    return switch (field.getType()) {
      case MESSAGE -> {
        Descriptor type = field.getMessageType();
        yield field.isMapField()
            ? "map<%s,%s>"
                .formatted(typeOf(type.getFields().get(0)), typeOf(type.getFields().get(1)))
            : type.getFullName();
      }
      case ENUM -> field.getEnumType().getFullName();
      default -> Ascii.toLowerCase(field.getType().name());
    };
  }

  private static String rowOf(MethodDescriptor rpc) {
    String types = rpc.getInputType().getFullName() + " -> " + rpc.getOutputType().getFullName();
    return row("rpc", rpc.getService().getFullName(), rpc.getName(), "-", types, "unary");
  }

  private static String row(Object... cells) {
    return Stream.of(cells).map(String::valueOf).collect(joining("\t"));
  }
}
