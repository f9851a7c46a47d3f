package io.nodekeel.nebius.internal.auth;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Bytes;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParseException;
import com.google.gson.Strictness;
import io.nodekeel.api.config.ConfigException;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.spec.PKCS8EncodedKeySpec;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A service account's authorized key, which signs requests for tokens. Immutable. */
public final class ServiceAccount {
  private static final String SECTION = "subject-credentials";
  private static final String AUDIENCE = "token-service.iam.new.nebiuscloud.net";
  private static final Duration ASSERTION_LIFETIME = Duration.ofMinutes(5);
  private static final Pattern PEM =
      Pattern.compile("-----BEGIN (RSA )?PRIVATE KEY-----([A-Za-z0-9+/=\\s]+)-----END");
  private static final Pattern JSON_PLACE = Pattern.compile("at line (\\d+) column (\\d+)");

  /** In DER: version 0, then the algorithm rsaEncryption without parameters. */
  private static final String PKCS8_RSA_PREAMBLE = "020100300d06092a864886f70d0101010500";

  private final String id;
  private final String keyId;
  private final PrivateKey key;

  private ServiceAccount(String id, String keyId, PrivateKey key) {
    this.id = id;
    this.keyId = keyId;
    this.key = key;
  }

  /** Reads the JSON file that the Nebius command line writes for an authorized key. */
  public static ServiceAccount read(Path file) {
    JsonObject fields = credentialsIn(file);
    if (!text(fields, "alg", file).equals("RS256")) {
      throw new ConfigException(file + ": '" + SECTION + ".alg' must be RS256");
    }
    if (fields.has("type") && !text(fields, "type", file).equals("JWT")) {
      throw new ConfigException(file + ": '" + SECTION + ".type' must be JWT");
    }
    String id = text(fields, "iss", file);
    if (!id.equals(text(fields, "sub", file))) {
      throw new ConfigException(file + ": 'iss' and 'sub' must name the same service account");
    }
    return new ServiceAccount(
        id, text(fields, "kid", file), parseKey(text(fields, "private-key", file), file));
  }

  String id() {
    return id;
  }

  /** A signed JWT that proves who we are. */
  String assertion(Instant now) throws CloudException {
    JsonObject header = new JsonObject();
    header.addProperty("alg", "RS256");
    header.addProperty("typ", "JWT");
    header.addProperty("kid", keyId);
    JsonArray audience = new JsonArray();
    audience.add(AUDIENCE);
    JsonObject claims = new JsonObject();
    claims.addProperty("iss", id);
    claims.addProperty("sub", id);
    claims.add("aud", audience);
    claims.addProperty("iat", now.getEpochSecond());
    claims.addProperty("exp", now.plus(ASSERTION_LIFETIME).getEpochSecond());
    String signed =
        encode(header.toString().getBytes(UTF_8)) + "." + encode(claims.toString().getBytes(UTF_8));
    try {
      Signature signature = Signature.getInstance("SHA256withRSA");
      signature.initSign(key);
      signature.update(signed.getBytes(UTF_8));
      return signed + "." + encode(signature.sign());
    } catch (GeneralSecurityException e) {
      throw new CloudException(CloudError.Kind.DENIED, "key " + keyId + " cannot sign", e);
    }
  }

  private static String encode(byte[] bytes) {
    return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
  }

  /** The parser's exception is dropped, since its message quotes names from the file. */
  private static JsonObject credentialsIn(Path file) {
    JsonElement root;
    try {
      root =
          new GsonBuilder()
              .setStrictness(Strictness.STRICT)
              .create()
              .fromJson(SecretFile.read(file), JsonElement.class);
    } catch (JsonParseException e) {
      Matcher place = JSON_PLACE.matcher(String.valueOf(e.getMessage()));
      throw new ConfigException(
          file
              + (place.find() ? ":" + place.group(1) + ":" + place.group(2) : "")
              + ": not valid JSON; expected a service account's credentials file");
    }
    if (root instanceof JsonObject object && object.get(SECTION) instanceof JsonObject fields) {
      return fields;
    }
    throw new ConfigException(
        file + ": there is no object '" + SECTION + "'; expected a service account's credentials");
  }

  private static String text(JsonObject fields, String name, Path file) {
    JsonElement value = fields.get(name);
    if (value == null
        || !value.isJsonPrimitive()
        || !value.getAsJsonPrimitive().isString()
        || value.getAsString().isBlank()) {
      throw new ConfigException(file + ": '" + SECTION + "." + name + "' must be given, as text");
    }
    return value.getAsString().strip();
  }

  private static PrivateKey parseKey(String text, Path file) {
    Matcher pem = PEM.matcher(text);
    try {
      checkArgument(pem.find());
      byte[] der = Base64.getMimeDecoder().decode(pem.group(2));
      return KeyFactory.getInstance("RSA")
          .generatePrivate(new PKCS8EncodedKeySpec(pem.group(1) == null ? der : toPkcs8(der)));
    } catch (GeneralSecurityException | IllegalArgumentException e) {
      throw new ConfigException(
          file + ": '" + SECTION + ".private-key' must be an unencrypted RSA key in PEM form");
    }
  }

  /** The JDK reads only PKCS#8, which is a PKCS#1 key in an envelope. */
  private static byte[] toPkcs8(byte[] pkcs1) {
    byte[] preamble = HexFormat.of().parseHex(PKCS8_RSA_PREAMBLE);
    return der(0x30, Bytes.concat(preamble, der(0x04, pkcs1)));
  }

  /** Every RSA key of a usable size has a length of two bytes. */
  private static byte[] der(int tag, byte[] content) {
    byte[] head = {(byte) tag, (byte) 0x82, (byte) (content.length >> 8), (byte) content.length};
    return Bytes.concat(head, content);
  }
}
