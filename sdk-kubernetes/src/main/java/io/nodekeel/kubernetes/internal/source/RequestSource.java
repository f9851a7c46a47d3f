package io.nodekeel.kubernetes.internal.source;

import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.kubernetes.internal.kind.Kind;
import io.nodekeel.kubernetes.internal.kind.KindParser;
import io.nodekeel.kubernetes.internal.kind.Lister;
import io.nodekeel.kubernetes.internal.kind.ParseContext;
import io.nodekeel.kubernetes.internal.objects.PodTemplateInfo;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * Turns objects into requests for room, on behalf of pods that do not exist. A {@link GangSource}
 * may implement it too. Implementations are immutable and do no I/O.
 */
public interface RequestSource {
  /**
   * Reads a pod template as a real pod is read, with the help of the gang source that claims it.
   */
  interface TemplateParser {
    /** {@code owner} is the object that holds the template. */
    PodTemplateInfo parse(PodTemplateSpec template, ParseContext owner);
  }

  /** The kind of which each object may be a request. */
  Kind<?> requestKind();

  /**
   * The {@linkplain Kind#optional optional} kinds that requests need, {@link #requestKind} among
   * them unless {@link GangSource#kinds} has it. Several sources may name the same kind.
   */
  List<KindParser<?>> requestParsers(TemplateParser templates);

  /**
   * What an object asks for, if anything. It is called again when any object that it looks up
   * changes. If it looks up a kind that cannot be read, the request is held.
   *
   * @param key that of an object of {@link #requestKind}, which exists
   */
  Optional<RequestState> request(String key, Lister lister, Instant now);

  /**
   * The key of the setting that keeps a running autoscaler from watching {@link #requestParsers},
   * if it does. A dump always reads them.
   */
  default Optional<String> disabledBy() {
    return Optional.empty();
  }

  /**
   * The changes that would bring its objects' statuses up to date.
   *
   * @param answers by request id; empty if no plan has seen the request as it is now
   */
  default List<StatusUpdate> statusUpdates(
      Lister lister, Function<String, Optional<Reason>> answers, Instant now) {
    return List.of();
  }
}
