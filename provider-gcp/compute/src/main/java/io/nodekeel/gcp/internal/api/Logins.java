package io.nodekeel.gcp.internal.api;

import static com.google.common.base.Strings.nullToEmpty;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.auth.Credentials;
import com.google.auth.oauth2.AccessToken;
import com.google.auth.oauth2.GoogleCredentials;
import com.google.auth.oauth2.OAuth2Credentials;
import com.google.auth.oauth2.ServiceAccountCredentials;
import com.google.gson.JsonObject;
import com.google.gson.JsonParseException;
import com.google.gson.JsonParser;
import com.google.gson.JsonPrimitive;
import io.nodekeel.api.config.ConfigException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The ways to sign in to Google. */
public final class Logins {
  private static final String SCOPE = "https://www.googleapis.com/auth/cloud-platform";
  private static final int MAX_KEY_BYTES = 64 << 10;

  private Logins() {}

  public static Connection.Login applicationDefault() {
    return () -> {
      GoogleCredentials found = GoogleCredentials.getApplicationDefault();
      return found instanceof ServiceAccountCredentials key
          ? selfSigning(key)
          : found.createScoped(SCOPE);
    };
  }

  public static Connection.Login token(String token) {
    Credentials credentials = new FixedToken(token);
    return () -> credentials;
  }

  public static Connection.Login keyFile(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      return key(in.readNBytes(MAX_KEY_BYTES + 1), file.toString());
    } catch (NoSuchFileException e) {
      throw new ConfigException(file + ": there is no such file", e);
    } catch (IOException e) {
      throw new ConfigException(file + ": cannot be read: " + e, e);
    }
  }

  /**
   * Reads a service account's key. Google's other kinds of credential file can name programs to run
   * and URLs to call, so they are taken only as Application Default Credentials.
   *
   * @throws ConfigException that quotes none of the key
   */
  public static Connection.Login key(byte[] json, String origin) {
    if (json.length > MAX_KEY_BYTES) {
      throw new ConfigException(origin + ": a key may be 64 KiB at most");
    }
    JsonObject key = parse(json, origin);
    if (!new JsonPrimitive("service_account").equals(key.get("type"))) {
      throw new ConfigException(
          origin
              + ": 'type' is not service_account; use other kinds as Application Default Credentials");
    }
    for (String field : List.of("client_id", "client_email", "private_key", "private_key_id")) {
      if (!(key.get(field) instanceof JsonPrimitive value) || !value.isString()) {
        throw new ConfigException(origin + ": the key lacks the text '" + field + "'");
      }
    }
    try {
      ServiceAccountCredentials credentials =
          selfSigning(
              ServiceAccountCredentials.fromStream(
                  new ByteArrayInputStream(key.toString().getBytes(UTF_8))));
      return () -> credentials;
    } catch (IOException | RuntimeException mayQuoteTheKey) {
      throw new ConfigException(
          origin + ": the key is damaged; 'private_key' must be PKCS#8 in PEM");
    }
  }

  /** The account signs its own tokens, so the key's {@code token_uri} is never called. */
  private static ServiceAccountCredentials selfSigning(ServiceAccountCredentials key) {
    return key.toBuilder().setScopes(List.of(SCOPE)).setUseJwtAccessWithScope(true).build();
  }

  /** After a 401 the client asks for a new token, and would hide the 401 if that threw. */
  private static final class FixedToken extends OAuth2Credentials {
    private static final long serialVersionUID = 1;

    FixedToken(String token) {
      super(AccessToken.newBuilder().setTokenValue(token).build());
    }

    @Override
    public void refresh() {}
  }

  private static JsonObject parse(byte[] json, String origin) {
    try {
      return JsonParser.parseString(new String(json, UTF_8)).getAsJsonObject();
    } catch (JsonParseException | IllegalStateException mayQuoteTheKey) {
      Matcher line =
          Pattern.compile(" at line (\\d+) ").matcher(nullToEmpty(mayQuoteTheKey.getMessage()));
      throw new ConfigException(
          origin
              + (line.find() ? ":" + line.group(1) : "")
              + ": a key must be one JSON object, in UTF-8");
    }
  }
}
