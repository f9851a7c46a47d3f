package io.nodekeel.nebius.internal.rpc;

import com.google.protobuf.Any;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Message;
import com.google.protobuf.Timestamp;
import java.time.Instant;
import java.util.Optional;

/** Conversions from protobuf's own types. */
public final class Protos {
  private Protos() {}

  public static Instant instant(Timestamp time) {
    return Instant.ofEpochSecond(time.getSeconds(), time.getNanos());
  }

  /** Empty if it holds something else. */
  public static <T extends Message> Optional<T> unpack(Any packed, Class<T> type) {
    try {
      return Optional.of(packed.unpack(type));
    } catch (InvalidProtocolBufferException otherType) {
      return Optional.empty();
    }
  }
}
