package io.nodekeel.nebius.emulator;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import com.google.rpc.Code;
import io.nodekeel.nebius.internal.wire.iam.CreateTokenResponse;
import io.nodekeel.nebius.internal.wire.iam.ExchangeTokenRequest;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.PublicKey;
import java.security.Signature;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/** Tokens, and the one service account that can be exchanged for them. */
final class Iam {
  private static final String ACCOUNT = "serviceaccount-e00emulated";
  private static final String KEY = "publickey-e00emulated";
  private static final String TYPE = "urn:ietf:params:oauth:token-type:";
  private static final Duration LIFETIME = Duration.ofHours(12);

  private final Cloud cloud;
  private final Map<String, Instant> expiries = new HashMap<>();
  private PublicKey publicKey;

  Iam(Cloud cloud) {
    this.cloud = cloud;
  }

  String issue(Duration lifetime) {
    String token = "v1." + UUID.randomUUID();
    expiries.put(token, cloud.agenda.now().plus(lifetime));
    return token;
  }

  Set<String> issued() {
    return Set.copyOf(expiries.keySet());
  }

  void revokeAll() {
    expiries.replaceAll((token, expiry) -> Instant.MIN);
  }

  void authenticate(String header) {
    Instant expiry = header.startsWith("Bearer ") ? expiries.get(header.substring(7)) : null;
    require(
        expiry != null && expiry.isAfter(cloud.agenda.now()),
        "the token is unknown or has expired");
  }

  /** Makes this the account's key, and returns the text of its credentials file. */
  String authorize(KeyPair keys) {
    publicKey = keys.getPublic();
    String pem =
        "-----BEGIN PRIVATE KEY-----\n%s\n-----END PRIVATE KEY-----\n"
            .formatted(
                Base64.getMimeEncoder(64, new byte[] {'\n'})
                    .encodeToString(keys.getPrivate().getEncoded()));
    Map<String, String> fields =
        ImmutableMap.of(
            "type",
            "JWT",
            "alg",
            "RS256",
            "private-key",
            pem,
            "kid",
            KEY,
            "iss",
            ACCOUNT,
            "sub",
            ACCOUNT);
    return new GsonBuilder()
        .setPrettyPrinting()
        .disableHtmlEscaping()
        .create()
        .toJson(Map.of("subject-credentials", fields));
  }

  CreateTokenResponse exchange(ExchangeTokenRequest request) {
    require(
        request.getGrantType().equals("urn:ietf:params:oauth:grant-type:token-exchange")
            && request.getRequestedTokenType().equals(TYPE + "access_token")
            && request.getSubjectTokenType().equals(TYPE + "jwt"),
        "the grant or a token type is wrong");
    List<String> parts = Splitter.on('.').splitToList(request.getSubjectToken());
    require(
        parts.size() == 3 && isSigned(parts),
        "the signature of " + request.getSubjectToken() + " is wrong");
    JsonObject header = decode(parts.get(0));
    JsonObject claims = decode(parts.get(1));
    require(says(header, "alg", "RS256") && says(header, "kid", KEY), "the key is unknown");
    require(says(claims, "iss", ACCOUNT) && says(claims, "sub", ACCOUNT), "the account is unknown");
    require(
        claims.has("exp") && claims.get("exp").getAsLong() > cloud.agenda.now().getEpochSecond(),
        "the JWT has expired");
    return CreateTokenResponse.newBuilder()
        .setAccessToken(issue(LIFETIME))
        .setTokenType("Bearer")
        .setExpiresIn(LIFETIME.toSeconds())
        .build();
  }

  private boolean isSigned(List<String> parts) {
    try {
      Signature signature = Signature.getInstance("SHA256withRSA");
      signature.initVerify(publicKey);
      signature.update((parts.get(0) + "." + parts.get(1)).getBytes(UTF_8));
      return signature.verify(Base64.getUrlDecoder().decode(parts.get(2)));
    } catch (GeneralSecurityException | IllegalArgumentException e) {
      return false;
    }
  }

  private static JsonObject decode(String part) {
    return JsonParser.parseString(new String(Base64.getUrlDecoder().decode(part), UTF_8))
        .getAsJsonObject();
  }

  private static boolean says(JsonObject object, String name, String value) {
    return object.has(name) && object.get(name).getAsString().equals(value);
  }

  private static void require(boolean valid, String message) {
    if (!valid) {
      throw Errors.thrown(Errors.bare(Code.UNAUTHENTICATED, message));
    }
  }
}
