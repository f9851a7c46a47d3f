package io.nodekeel.cli.process;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.net.HostAndPort;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.sun.net.httpserver.HttpServer;
import io.nodekeel.api.config.ConfigException;
import io.nodekeel.api.config.Setting;
import io.nodekeel.api.config.Settings;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.slf4j.LoggerFactory;

/** What the command's HTTP servers have in common. */
public final class HttpServers {
  private HttpServers() {}

  /** Makes one kind of server, as {@link HttpServer#create(InetSocketAddress, int)} does. */
  @FunctionalInterface
  public interface Factory<S extends HttpServer> {
    S create(InetSocketAddress address, int backlog) throws IOException;
  }

  /** A setting for an address, which is on loopback by default. */
  public static Setting<HostAndPort> address(String key, String description, int defaultPort) {
    return Setting.of(
            key, description, "HOST:PORT, such as 0.0.0.0:" + defaultPort, HttpServers::parse)
        .withDefault("127.0.0.1:" + defaultPort);
  }

  /** Takes the port without serving yet. */
  public static <S extends HttpServer> S bind(
      Factory<S> factory, Settings settings, Setting<HostAndPort> setting) {
    // The JDK reads these once, for all its servers. Without the time limits a client that stalls
    // holds a thread for ever. An idle connection outlasts Go's 90 s, so that the API server never
    // posts on one that is being closed.
    Map.of("maxReqTime", "30", "maxRspTime", "30", "idleInterval", "120", "nodelay", "true")
        .forEach(
            (key, value) -> System.getProperties().putIfAbsent("sun.net.httpserver." + key, value));
    HostAndPort address = settings.get(setting);
    try {
      return factory.create(new InetSocketAddress(address.getHost(), address.getPort()), 0);
    } catch (IOException e) {
      throw new ConfigException(
          "cannot listen on " + address + " (" + e.getMessage() + "); change " + setting.key(), e);
    }
  }

  /** Daemon threads for a server. They start only when there are requests. */
  public static ExecutorService threads(String name, int count) {
    return Executors.newFixedThreadPool(
        count,
        new ThreadFactoryBuilder()
            .setNameFormat("nodekeel-" + name + "-%d")
            .setDaemon(true)
            .build());
  }

  /** Starts serving, and logs the address. */
  public static void start(HttpServer server, ExecutorService threads, String what) {
    server.setExecutor(threads);
    server.start();
    LoggerFactory.getLogger(HttpServers.class)
        .info(
            "Serving {} on {}",
            what,
            HostAndPort.fromParts(
                server.getAddress().getHostString(), server.getAddress().getPort()));
  }

  private static HostAndPort parse(String text) {
    HostAndPort address = HostAndPort.fromString(text);
    checkArgument(address.hasPort() && !address.getHost().isEmpty());
    return address;
  }
}
