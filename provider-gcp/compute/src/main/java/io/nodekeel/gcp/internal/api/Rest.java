package io.nodekeel.gcp.internal.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.api.client.http.ByteArrayContent;
import com.google.api.client.http.GenericUrl;
import com.google.api.client.http.HttpContent;
import com.google.api.client.http.HttpRequest;
import com.google.api.client.http.javanet.NetHttpTransport;
import com.google.auth.http.HttpCredentialsAdapter;
import com.google.common.collect.ImmutableList;
import com.google.common.primitives.Ints;
import com.google.gson.Gson;
import com.google.gson.JsonParser;
import io.nodekeel.api.provider.CloudException;
import java.io.InputStreamReader;
import java.io.Reader;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Plain REST, for the calls and fields that Google's Compute client lacks, and for the one call
 * each that other APIs get. Thread-safe.
 */
final class Rest {
  private final Transport transport;
  private final Connection connection;
  private final NetHttpTransport http = new NetHttpTransport();

  Rest(Transport transport, Connection connection) {
    this.transport = transport;
    this.connection = connection;
  }

  /** The URL of a path that starts with {@code projects/}. */
  GenericUrl compute(String path) {
    return new GenericUrl(connection.endpoint() + "/compute/v1/" + path);
  }

  Json get(String action, GenericUrl url) throws CloudException {
    return send(action, "GET", url, null);
  }

  Json post(String action, GenericUrl url, Map<String, ?> body) throws CloudException {
    return send(
        action,
        "POST",
        url,
        ByteArrayContent.fromString("application/json", new Gson().toJson(body)));
  }

  /** A call without a body. */
  Json send(String action, String method, GenericUrl url) throws CloudException {
    return send(action, method, url, null);
  }

  /** The items of all pages, or an error. */
  ImmutableList<Json> list(String action, String method, GenericUrl url, String field)
      throws CloudException {
    return list(action, method, url, page -> page.items(field));
  }

  /** The same, but only what {@code items} takes from each page is held. */
  <T> ImmutableList<T> list(
      String action, String method, GenericUrl url, Function<Json, List<T>> items)
      throws CloudException {
    return Transport.readAll(
        token -> send(action, method, token.isEmpty() ? url : url.clone().set("pageToken", token)),
        items,
        page -> page.text("nextPageToken"));
  }

  private Json send(String action, String method, GenericUrl url, @Nullable HttpContent body)
      throws CloudException {
    HttpCredentialsAdapter credentials = new HttpCredentialsAdapter(transport.credentials());
    int timeout = Ints.saturatedCast(connection.timeout().toMillis());
    return transport.call(
        action,
        () -> {
          HttpRequest request =
              http.createRequestFactory(credentials)
                  .buildRequest(method, url, body)
                  .setConnectTimeout(timeout)
                  .setReadTimeout(timeout)
                  .setFollowRedirects(false)
                  .setNumberOfRetries(0);
          try (Reader reply = new InputStreamReader(request.execute().getContent(), UTF_8)) {
            return new Json(JsonParser.parseReader(reply).getAsJsonObject());
          }
        });
  }
}
