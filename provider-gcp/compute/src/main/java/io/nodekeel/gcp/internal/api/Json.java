package io.nodekeel.gcp.internal.api;

import static io.nodekeel.api.provider.CloudError.Kind.TRANSIENT;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Splitter;
import com.google.common.primitives.Doubles;
import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonNull;
import com.google.gson.JsonObject;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Message;
import com.google.protobuf.util.JsonFormat;
import io.nodekeel.api.provider.CloudException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;

/**
 * A part of a reply, read by dotted paths. Google leaves out whatever is empty, zero or false, so
 * that is what a missing value reads as. It may hold secrets, and does not print itself.
 */
final class Json {
  private final JsonElement element;

  Json(JsonElement element) {
    this.element = element;
  }

  Json at(String path) {
    JsonElement found = element;
    for (String name : Splitter.on('.').split(path)) {
      found =
          found instanceof JsonObject object && object.has(name)
              ? object.get(name)
              : JsonNull.INSTANCE;
    }
    return new Json(found);
  }

  boolean has(String path) {
    return !at(path).element.isJsonNull();
  }

  String text() {
    return element.isJsonPrimitive() ? element.getAsString() : "";
  }

  String text(String path) {
    return at(path).text();
  }

  /** 64-bit numbers come as text. */
  double number(String path) {
    return requireNonNullElse(Doubles.tryParse(text(path)), 0.0);
  }

  boolean flag(String path) {
    return text(path).equals("true");
  }

  Optional<Instant> time(String path) {
    try {
      return has(path)
          ? Optional.of(OffsetDateTime.parse(text(path)).toInstant())
          : Optional.empty();
    } catch (DateTimeParseException notATime) {
      return Optional.empty();
    }
  }

  /** Empty unless it is an amount in US dollars that is above zero. */
  OptionalDouble dollars(String path) {
    Json money = at(path);
    double amount = money.number("units") + money.number("nanos") / 1e9;
    return money.text("currencyCode").equals("USD") && amount > 0 && Double.isFinite(amount)
        ? OptionalDouble.of(amount)
        : OptionalDouble.empty();
  }

  List<Json> items(String path) {
    return at(path).element instanceof JsonArray array
        ? array.asList().stream().map(Json::new).toList()
        : List.of();
  }

  /** Fills a message of Google's client with the fields that it knows. */
  <B extends Message.Builder> B into(B message) throws CloudException {
    try {
      JsonFormat.parser().ignoringUnknownFields().merge(element.toString(), message);
      return message;
    } catch (InvalidProtocolBufferException mayQuoteSecrets) {
      throw new CloudException(
          TRANSIENT, "a reply is not a valid " + message.getDescriptorForType().getName());
    }
  }
}
