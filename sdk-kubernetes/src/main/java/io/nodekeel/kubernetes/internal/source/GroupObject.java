package io.nodekeel.kubernetes.internal.source;

import io.nodekeel.kubernetes.internal.kind.Fields;
import io.nodekeel.kubernetes.internal.kind.Kind;
import io.nodekeel.kubernetes.internal.kind.KindParser;
import io.nodekeel.kubernetes.internal.kind.Lister;
import io.nodekeel.kubernetes.internal.kind.ObjectInfo;
import io.nodekeel.kubernetes.internal.kind.ParseContext;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The summary of an object that describes a pod group.
 *
 * @param spec null if the object is malformed
 * @param flaw what is wrong with it then
 */
public record GroupObject<S>(@Nullable S spec, String flaw) implements ObjectInfo {
  /**
   * Reads a kind that has no model class. A malformed object is kept, so that it holds its pods.
   */
  public static <S> KindParser<GroupObject<S>> parser(
      Kind<GroupObject<S>> kind, BiFunction<Fields, ParseContext, S> read) {
    return KindParser.ofFields(
            kind,
            (fields, context) -> context.share(new GroupObject<>(read.apply(fields, context), "")))
        .withFallback((object, flaw, context) -> new GroupObject<>(null, flaw));
  }

  /** Resolves a group from its object, or holds its pods if that is missing or malformed. */
  public static <S> PodGroupState resolve(
      Kind<GroupObject<S>> kind, String key, Lister lister, Function<S, PodGroupState> resolve) {
    GroupObject<S> object = lister.find(kind, key).orElse(null);
    if (object != null && object.spec != null) {
      return resolve.apply(object.spec);
    }
    return PodGroupState.held(
        object == null
            ? "its %s %s was not found among the %s of version %s"
                .formatted(kind.name(), key, kind, String.join(" or ", kind.versions()))
            : "its %s %s is malformed: %s".formatted(kind.name(), key, object.flaw));
  }
}
