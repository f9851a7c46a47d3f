package io.nodekeel.gcp.emulator;

import com.google.common.base.Splitter;
import com.google.gson.Gson;
import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.MessageOrBuilder;
import com.google.protobuf.util.JsonFormat;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;

/** JSON as Google's servers print it. */
final class Wire {
  private Wire() {}

  static JsonObject of(MessageOrBuilder message) {
    try {
      return JsonParser.parseString(JsonFormat.printer().print(message)).getAsJsonObject();
    } catch (InvalidProtocolBufferException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** An object from names and values in turn. A value may be a list, a map or JSON. */
  static JsonObject object(Object... namesAndValues) {
    JsonObject object = new JsonObject();
    for (int i = 0; i < namesAndValues.length; i += 2) {
      object.add((String) namesAndValues[i], new Gson().toJsonTree(namesAndValues[i + 1]));
    }
    return object;
  }

  static JsonObject money(String dollars) {
    BigDecimal amount = new BigDecimal(dollars);
    return object(
        "currencyCode",
        "USD",
        "units",
        amount.toBigInteger().toString(),
        "nanos",
        amount.remainder(BigDecimal.ONE).movePointRight(9).intValueExact());
  }

  /** A partial response: only what a mask such as {@code items(name,a/b),nextPageToken} names. */
  static JsonElement select(JsonElement whole, String mask) {
    if (whole instanceof JsonArray all) {
      JsonArray selected = new JsonArray();
      all.forEach(item -> selected.add(select(item, mask)));
      return selected;
    }
    JsonObject selected = new JsonObject();
    for (String field : fieldsOf(mask)) {
      List<String> parts = Splitter.onPattern("[(/]").limit(2).splitToList(field);
      String name = parts.get(0);
      JsonElement value = whole.getAsJsonObject().get(name);
      if (value != null && parts.size() == 1) {
        selected.add(name, value);
      } else if (value != null) {
        String inner = parts.get(1);
        boolean bracketed = field.charAt(name.length()) == '(';
        selected.add(name, select(value, inner.substring(0, inner.length() - (bracketed ? 1 : 0))));
      }
    }
    return selected;
  }

  private static List<String> fieldsOf(String mask) {
    List<String> fields = new ArrayList<>();
    int depth = 0;
    int start = 0;
    for (int i = 0; i < mask.length(); i++) {
      char next = mask.charAt(i);
      depth += next == '(' ? 1 : next == ')' ? -1 : 0;
      if (next == ',' && depth == 0) {
        fields.add(mask.substring(start, i));
        start = i + 1;
      }
    }
    Refusal.unless(depth == 0, "Invalid field selection " + mask);
    fields.add(mask.substring(start));
    return fields;
  }
}
