package io.nodekeel.cli.machinepools;

import static java.util.stream.Collectors.joining;

import io.nodekeel.cli.process.Endpoints;
import io.nodekeel.cli.webhook.WebhookServer;
import java.time.Clock;
import java.util.Optional;
import java.util.stream.Stream;

/** The answers to the kubelet's probes. */
record Probes(Optional<ControllerReplica> replica, Optional<WebhookServer> webhook, Clock clock) {
  /** Fails only for what a restart may cure. */
  Endpoints.Reply liveness() {
    return reply(replica.flatMap(ControllerReplica::watchTrouble).stream());
  }

  /** Leaves the watches out, since the Service needs a replica only for the webhook. */
  Endpoints.Reply readiness() {
    return reply(
        Stream.concat(
            replica.flatMap(ControllerReplica::leaseTrouble).stream(),
            webhook.flatMap(server -> server.trouble(clock.instant())).stream()));
  }

  private Endpoints.Reply reply(Stream<String> troubles) {
    String wrong = troubles.collect(joining(" "));
    String role = replica.map(it -> it.isLeading() ? "leading" : "standing by").orElse("serving");
    return new Endpoints.Reply(wrong.isEmpty(), (wrong.isEmpty() ? role : wrong) + "\n");
  }
}
