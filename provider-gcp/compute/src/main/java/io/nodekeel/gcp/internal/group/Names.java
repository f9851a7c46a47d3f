package io.nodekeel.gcp.internal.group;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.cloud.compute.v1.InstanceGroupManagerResizeRequest;
import com.google.common.base.Ascii;
import com.google.common.hash.Hashing;
import com.google.common.io.BaseEncoding;
import io.nodekeel.api.provider.Resize;
import java.util.List;
import java.util.stream.IntStream;

/** Names that follow from a request's key, so that a repeat finds what the first attempt made. */
final class Names {
  private static final int MAX_LENGTH = 63;
  private static final int SUFFIX_LENGTH = 10;
  private static final String REQUEST_PREFIX = "nodekeel-v1-";

  private Names() {}

  static List<String> ofInstances(String base, Resize request) {
    String start = Ascii.truncate(base, MAX_LENGTH - SUFFIX_LENGTH - 1, "") + "-";
    return IntStream.range(request.from(), request.to())
        .mapToObj(place -> start + suffix(request.key() + "/" + place))
        .toList();
  }

  static String ofResizeRequest(Resize request) {
    return REQUEST_PREFIX + suffix(request.key());
  }

  static boolean isOurs(InstanceGroupManagerResizeRequest request) {
    return request.getName().startsWith(REQUEST_PREFIX);
  }

  private static String suffix(String seed) {
    return BaseEncoding.base32Hex()
        .lowerCase()
        .encode(Hashing.sha256().hashString(seed, UTF_8).asBytes())
        .substring(0, SUFFIX_LENGTH);
  }
}
