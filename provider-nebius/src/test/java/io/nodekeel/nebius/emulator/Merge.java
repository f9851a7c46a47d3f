package io.nodekeel.nebius.emulator;

import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import com.google.protobuf.UnknownFieldSet;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Applies an update: what the request holds is set, and what it lacks is cleared if it is masked.
 *
 * @param zeroNeedsMask whether a oneof member that is present with its default counts as lacking
 */
record Merge(boolean zeroNeedsMask) {
  Message apply(Message stored, Message request, ResetMask mask) {
    Message.Builder merged = stored.toBuilder();
    for (FieldDescriptor field : stored.getDescriptorForType().getFields()) {
      ResetMask below =
          field.getContainingOneof() == null
              ? mask.below(field.getName())
              : mask.below(field.getName(), field.getContainingOneof().getName());
      if (field.isRepeated()
          ? request.getRepeatedFieldCount(field) == 0
          : !request.hasField(field)) {
        if (below.isMasked()) {
          merged.clearField(field);
        }
      } else if (field.getJavaType() == FieldDescriptor.JavaType.MESSAGE && !field.isMapField()) {
        merged.setField(
            field, mergeMessages(stored.getField(field), request.getField(field), below));
      } else if (!zeroNeedsMask
          || field.isRepeated()
          || below.isMasked()
          || !request.getField(field).equals(field.getDefaultValue())) {
        merged.setField(field, request.getField(field));
      }
    }
    return merged.setUnknownFields(mergeHidden(stored, request, mask)).build();
  }

  private Object mergeMessages(Object stored, Object request, ResetMask mask) {
    if (!(stored instanceof List<?> old && request instanceof List<?> items)) {
      return apply((Message) stored, (Message) request, mask);
    }
    return IntStream.range(0, items.size())
        .mapToObj(
            i ->
                i < old.size()
                    ? mergeMessages(old.get(i), items.get(i), mask.below("" + i))
                    : items.get(i))
        .toList();
  }

  private static UnknownFieldSet mergeHidden(Message stored, Message request, ResetMask mask) {
    UnknownFieldSet.Builder merged = stored.getUnknownFields().toBuilder();
    for (int number : stored.getUnknownFields().asMap().keySet()) {
      if (mask.below(HiddenFields.nameOf(stored, number)).isMasked()) {
        merged.clearField(number);
      }
    }
    request.getUnknownFields().asMap().forEach(merged::addField);
    return merged.build();
  }
}
