package io.nodekeel.nebius.emulator;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.protobuf.ByteString;
import com.google.protobuf.Message;
import com.google.protobuf.UnknownFieldSet;
import io.nodekeel.nebius.internal.wire.mk8s.NodeGroupSpec;
import io.nodekeel.nebius.internal.wire.mk8s.NodeTemplate;
import java.util.List;

/** Fields that the service stores and our stubs do not declare. */
final class HiddenFields {
  private static final int VERSION = 1;
  private static final int STRATEGY = 4;
  private static final int TEMPLATE_CLOUD_INIT = 6;
  private static final int INSTANCE_CLOUD_INIT = 8;

  /** No client has a name for it, so only a star in a mask clears it. */
  private static final int FROM_THE_FUTURE = 900;

  private static final ImmutableMap<String, String> NAMES =
      ImmutableMap.of(
          "NodeGroupSpec." + VERSION, "version",
          "NodeGroupSpec." + STRATEGY, "strategy",
          "NodeTemplate." + TEMPLATE_CLOUD_INIT, "cloud_init_user_data");

  private HiddenFields() {}

  static String nameOf(Message owner, int number) {
    return NAMES.getOrDefault(owner.getDescriptorForType().getName() + "." + number, "");
  }

  static NodeGroupSpec addTo(NodeGroupSpec spec, String cloudInit) {
    ByteString drainTimeoutOfOneMinute = ByteString.fromHex("1a02083c");
    NodeGroupSpec.Builder full =
        spec.toBuilder()
            .mergeUnknownFields(field(VERSION, ByteString.copyFromUtf8("1.33")))
            .mergeUnknownFields(field(STRATEGY, drainTimeoutOfOneMinute));
    full.getTemplateBuilder()
        .mergeUnknownFields(field(TEMPLATE_CLOUD_INIT, ByteString.copyFromUtf8(cloudInit)))
        .mergeUnknownFields(field(FROM_THE_FUTURE, ByteString.copyFromUtf8("keep me")));
    return full.build();
  }

  /** The hidden fields of an instance that is made from this template. */
  static UnknownFieldSet ofInstance(NodeTemplate template) {
    List<ByteString> cloudInit =
        template.getUnknownFields().getField(TEMPLATE_CLOUD_INIT).getLengthDelimitedList();
    return field(INSTANCE_CLOUD_INIT, Iterables.getLast(cloudInit, ByteString.EMPTY));
  }

  private static UnknownFieldSet field(int number, ByteString value) {
    return UnknownFieldSet.newBuilder()
        .addField(number, UnknownFieldSet.Field.newBuilder().addLengthDelimited(value).build())
        .build();
  }
}
