package io.nodekeel.nebius;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.EnumDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.google.protobuf.Descriptors.MethodDescriptor;
import io.nodekeel.nebius.internal.wire.billing.ResourceCost;
import io.nodekeel.nebius.internal.wire.capacity.ResourceAdvice;
import io.nodekeel.nebius.internal.wire.common.Operation;
import io.nodekeel.nebius.internal.wire.compute.Platform;
import io.nodekeel.nebius.internal.wire.iam.CreateTokenResponse;
import io.nodekeel.nebius.internal.wire.mk8s.NodeGroup;
import io.nodekeel.nebius.internal.wire.mk8s.NodeGroupSpec;
import io.nodekeel.nebius.internal.wire.quotas.QuotaAllowance;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class WireFormatTest {
  private static final ImmutableList<FileDescriptor> FILES =
      Stream.of(
              Operation.getDescriptor(),
              NodeGroup.getDescriptor(),
              Platform.getDescriptor(),
              CreateTokenResponse.getDescriptor(),
              ResourceAdvice.getDescriptor(),
              QuotaAllowance.getDescriptor(),
              ResourceCost.getDescriptor())
          .map(Descriptor::getFile)
          .collect(toImmutableList());

  /** What the table does not cover. {@link OfficialSdkTest} compares these with the SDK. */
  private static final Pattern BEYOND_THE_TABLE =
      Pattern.compile(
          "Preflight|PricingPolicy|OnDemandSpec|FollowsSpotPriceSpec|Maintenance|GpuSettings\\tdra"
              + "|quotas\\.v1|compute\\.v1\\.(Get)?GpuCluster|iam\\.v1\\.(ProjectService|GetProject|Container)");

  @Test
  @Tag("shared-data")
  void everyMethodFieldAndValueIsAsNebiusDeclaresIt() throws IOException {
    Path table =
        Path.of(System.getProperty("nodekeel.shared", "shared"), "data", "nebius-wire.tsv");
    if (!Files.exists(table)) {
      assertNotEquals("true", System.getenv("CI"), table + " is required in CI");
    }
    assumeTrue(Files.exists(table), table + " is absent");
    List<String> upstream = Files.readAllLines(table).stream().map(String::strip).toList();
    List<String> messages = new ArrayList<>();

    List<String> ours = rows(messages);

    assertThat(upstream).noneMatch(BEYOND_THE_TABLE.asPredicate());
    assertThat(ours)
        .filteredOn(BEYOND_THE_TABLE.asPredicate().negate())
        .hasSizeGreaterThan(250)
        .isSubsetOf(upstream);
    assertThat(messages)
        .filteredOn(BEYOND_THE_TABLE.asPredicate().negate())
        .allMatch(
            name ->
                upstream.stream()
                    .anyMatch(row -> (row + "\t").startsWith("field\t" + name + "\t")));
  }

  @Test
  void everyProtoFileIsCompared() throws IOException {
    try (Stream<Path> files = Files.list(Path.of("src/main/protobuf/nodekeel/nebius"))) {
      assertThat(files.map(file -> "nodekeel/nebius/" + file.getFileName()))
          .hasSameElementsAs(Lists.transform(FILES, FileDescriptor::getName));
    }
  }

  @Test
  void aCountOfZeroIsSent() {
    assertThat(NodeGroupSpec.newBuilder().setFixedNodeCount(0).build().toByteArray())
        .containsExactly(0x10, 0);
  }

  /** A row for each method, field and enum value. The messages' names are added to the list. */
  static List<String> rows(List<String> messages) {
    List<String> rows = new ArrayList<>();
    for (FileDescriptor file : FILES) {
      file.getServices()
          .forEach(service -> service.getMethods().forEach(rpc -> rows.add(row(rpc))));
      file.getEnumTypes().forEach(type -> addRows(type, rows));
      file.getMessageTypes().forEach(type -> addRows(type, rows, messages));
    }
    return rows;
  }

  private static void addRows(Descriptor message, List<String> rows, List<String> messages) {
    if (message.getOptions().getMapEntry()) {
      return;
    }
    messages.add(message.getFullName());
    for (FieldDescriptor field : message.getFields()) {
      String label = field.isMapField() ? "map" : field.isRepeated() ? "repeated" : "";
      String oneof = field.getContainingOneof() == null ? "" : field.getContainingOneof().getName();
      rows.add(
          row(
              "field",
              message.getFullName(),
              field.getName(),
              field.getNumber(),
              typeOf(field),
              label,
              oneof));
    }
    message.getEnumTypes().forEach(type -> addRows(type, rows));
    message.getNestedTypes().forEach(type -> addRows(type, rows, messages));
  }

  private static void addRows(EnumDescriptor type, List<String> rows) {
    type.getValues()
        .forEach(
            value -> rows.add(row("enum", type.getFullName(), value.getName(), value.getNumber())));
  }

  private static String typeOf(FieldDescriptor field) {
    if (field.isMapField()) {
      return field.getMessageType().getFields().stream()
          .map(WireFormatTest::typeOf)
          .collect(joining(",", "map<", ">"));
    }
    return switch (field.getType()) {
      case MESSAGE -> field.getMessageType().getFullName();
      case ENUM -> field.getEnumType().getFullName();
      default -> Ascii.toLowerCase(field.getType().name());
    };
  }

  private static String row(MethodDescriptor rpc) {
    String types = rpc.getInputType().getFullName() + ">" + rpc.getOutputType().getFullName();
    return row("rpc", rpc.getService().getFullName(), rpc.getName(), "", types);
  }

  private static String row(Object... cells) {
    return Stream.of(cells).map(String::valueOf).collect(joining("\t")).strip();
  }
}
