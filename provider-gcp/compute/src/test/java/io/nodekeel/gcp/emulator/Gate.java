package io.nodekeel.gcp.emulator;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ImmutableMap;
import com.google.gson.GsonBuilder;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.PublicKey;
import java.security.Signature;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;

/** Checks bearer tokens: the emulator's own, or a JWT that an authorized key has signed. */
final class Gate {
  private final List<PublicKey> keys = new ArrayList<>();

  /** Returns the key as Google would let one download it. */
  String authorize(KeyPair pair) {
    keys.add(pair.getPublic());
    String pem =
        Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(pair.getPrivate().getEncoded());
    return new GsonBuilder()
        .setPrettyPrinting()
        .disableHtmlEscaping()
        .create()
        .toJson(
            ImmutableMap.of(
                "type",
                "service_account",
                "project_id",
                ComputeEmulator.PROJECT,
                "private_key_id",
                "key" + keys.size(),
                "private_key",
                "-----BEGIN PRIVATE KEY-----\n" + pem + "\n-----END PRIVATE KEY-----\n",
                "client_email",
                "nodekeel@" + ComputeEmulator.PROJECT + ".iam.gserviceaccount.com",
                "client_id",
                "1",
                "token_uri",
                "http://127.0.0.1:1/token"));
  }

  void check(String token) {
    if (!token.equals(ComputeEmulator.TOKEN)
        && keys.stream().noneMatch(key -> signed(token, key))) {
      throw refusalOf(token);
    }
  }

  static Refusal refusalOf(String token) {
    return new Refusal(401, "authError", "Invalid credentials: " + token);
  }

  private static boolean signed(String jwt, PublicKey key) {
    int dot = jwt.lastIndexOf('.');
    try {
      Signature signature = Signature.getInstance("SHA256withRSA");
      signature.initVerify(key);
      signature.update(jwt.substring(0, Math.max(0, dot)).getBytes(UTF_8));
      return signature.verify(Base64.getUrlDecoder().decode(jwt.substring(dot + 1)));
    } catch (GeneralSecurityException | IllegalArgumentException notAJwt) {
      return false;
    }
  }
}
