package io.nodekeel.gcp.emulator;

import static com.google.common.base.Strings.nullToEmpty;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Splitter;
import com.google.common.collect.EvictingQueue;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.common.net.InetAddresses;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.gson.JsonObject;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;

/** HTTP on loopback, with the faults of single calls. All state is guarded by the cloud's lock. */
final class Server implements AutoCloseable {
  private static final String PREFIX = "/compute/v1/projects/" + ComputeEmulator.PROJECT + "/";
  private static final int REMEMBERED_CALLS = 10_000;

  final Queue<Call> calls = EvictingQueue.create(REMEMBERED_CALLS);
  final Map<String, String> tags = new HashMap<>();
  final Gate gate = new Gate();
  final Routes routes;
  final ProjectRoutes project;
  private final Cloud cloud;
  private final List<Injection> injections = new ArrayList<>();
  private final ExecutorService threads =
      Executors.newCachedThreadPool(
          new ThreadFactoryBuilder().setNameFormat("compute-emulator-%d").setDaemon(true).build());
  private final HttpServer http;
  private CountDownLatch healed = new CountDownLatch(1);

  private record Injection(CallFault fault, AtomicInteger left, Predicate<Call> matches) {}

  /** Status 0 closes the connection, once {@code after} is open. */
  private record Reply(int status, String body, CountDownLatch after) {
    Reply(int status, String body) {
      this(status, body, new CountDownLatch(0));
    }
  }

  Server(Cloud cloud) {
    this.cloud = cloud;
    routes = new Routes(cloud);
    project = new ProjectRoutes(cloud, routes);
    // Otherwise the JDK's server waits 40 ms between a reply's head and its body.
    System.setProperty("sun.net.httpserver.nodelay", "true");
    try {
      http = HttpServer.create(new InetSocketAddress(InetAddresses.forString("127.0.0.1"), 0), 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    http.createContext("/", this::serve);
    http.setExecutor(threads);
    http.start();
  }

  String url() {
    return "http://127.0.0.1:" + http.getAddress().getPort();
  }

  void inject(CallFault fault, int times, Predicate<Call> matches) {
    injections.add(new Injection(fault, new AtomicInteger(times), matches));
  }

  void heal() {
    injections.clear();
    routes.heal();
    healed.countDown();
    healed = new CountDownLatch(1);
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      Call call = callOf(exchange);
      String token =
          nullToEmpty(exchange.getRequestHeaders().getFirst("Authorization"))
              .replace("Bearer ", "");
      Reply reply;
      synchronized (cloud) {
        reply = reply(call, token);
      }
      reply.after().await();
      if (reply.status() != 0) {
        byte[] body = reply.body().getBytes(UTF_8);
        exchange.getResponseHeaders().set("Content-Type", "application/json; charset=UTF-8");
        exchange.sendResponseHeaders(reply.status(), body.length);
        exchange.getResponseBody().write(body);
      }
    } catch (InterruptedException closing) {
      Thread.currentThread().interrupt();
    }
  }

  private Reply reply(Call call, String token) {
    cloud.catchUp();
    calls.add(call);
    try {
      gate.check(token);
      project.permissions.check(call);
      Optional<CallFault> fault =
          injections.stream()
              .filter(injection -> injection.left().get() > 0 && injection.matches().test(call))
              .findFirst()
              .map(
                  injection -> {
                    injection.left().decrementAndGet();
                    return injection.fault();
                  });
      return fault.isPresent()
          ? misbehave(fault.get(), call, token)
          : answer(call, Optional.empty());
    } catch (Refusal refusal) {
      return new Reply(refusal.status, refusal.body());
    }
  }

  private Reply misbehave(CallFault fault, Call call, String token) {
    return switch (fault) {
      case UNAVAILABLE -> throw new Refusal(503, "backendError", "Try again");
      case RATE_LIMITED ->
          throw new Refusal(403, "rateLimitExceeded", "Quota exceeded for quota metric 'Queries'");
      case TOO_MANY_REQUESTS -> throw new Refusal(429, "tooManyRequests", "Slow down");
      case FORBIDDEN ->
          throw new Refusal(403, "forbidden", "Required permission for " + call.path());
      case UNAUTHENTICATED -> throw Gate.refusalOf(token);
      case HANG -> new Reply(0, "", healed);
      case LOST_REPLY -> new Reply(0, answer(call, Optional.empty()).body());
      case OPERATION_OVER_QUOTA ->
          answer(
              call,
              Optional.of(new Refusal(403, "quotaExceeded", "Quota 'NVIDIA_L4_GPUS' exceeded")));
      case OPERATION_FAILS ->
          answer(call, Optional.of(new Refusal(0, "internalError", "Internal error")));
    };
  }

  private Reply answer(Call call, Optional<Refusal> failure) {
    if (call.path().equals("/v3/tagValues/namespaced")) {
      String name = call.query().get("name");
      return new Reply(
          200, Optional.ofNullable(tags.get(name)).orElseThrow(() -> Refusal.notFound(name)));
    }
    JsonObject whole = project.answer(call).orElseGet(() -> routes.answer(call, failure));
    String mask = call.query().get("fields");
    return new Reply(200, (mask == null ? whole : Wire.select(whole, mask)).toString());
  }

  private static Call callOf(HttpExchange exchange) throws IOException {
    URI uri = exchange.getRequestURI();
    Map<String, String> query =
        Splitter.on('&')
            .omitEmptyStrings()
            .withKeyValueSeparator(Splitter.on('=').limit(2))
            .split(nullToEmpty(uri.getRawQuery()));
    return new Call(
        requireNonNullElse(
            exchange.getRequestHeaders().getFirst("X-HTTP-Method-Override"),
            exchange.getRequestMethod()),
        uri.getPath().replace(PREFIX, ""),
        ImmutableMap.copyOf(Maps.transformValues(query, value -> URLDecoder.decode(value, UTF_8))),
        new String(exchange.getRequestBody().readAllBytes(), UTF_8));
  }

  @Override
  public void close() {
    threads.shutdownNow();
    http.stop(0);
  }
}
