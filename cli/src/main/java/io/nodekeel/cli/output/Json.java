package io.nodekeel.cli.output;

import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.IOException;
import java.io.PrintWriter;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Map;

/** Prints maps, lists, text and numbers as one line of JSON. */
public final class Json {
  private Json() {}

  public static void print(PrintWriter out, Map<String, Object> document) throws IOException {
    out.println(
        JsonMapper.builder()
            .enable(StreamWriteFeature.WRITE_BIGDECIMAL_AS_PLAIN)
            .build()
            .writeValueAsString(document));
  }

  /** Rounds away the floating-point error that sums of doubles have. */
  public static BigDecimal rounded(double value) {
    return BigDecimal.valueOf(value).setScale(4, RoundingMode.HALF_UP).stripTrailingZeros();
  }
}
