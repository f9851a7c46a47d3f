package io.nodekeel.kubernetes.internal.kind;

import static com.google.common.base.Preconditions.checkArgument;

import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import org.jspecify.annotations.Nullable;

/** How the objects of one kind are parsed. */
public record KindParser<F extends ObjectInfo>(
    Kind<F> kind, Parser<HasMetadata, F> parser, Fallback<F> fallback) {
  /** Returns null for an object that is irrelevant, and throws for one that is malformed. */
  public interface Parser<T, F> {
    @Nullable F parse(T object, ParseContext context);
  }

  /**
   * Returns a safe stand-in for a malformed object, or null if it is safe to treat it as absent.
   */
  public interface Fallback<F> {
    @Nullable F parse(GenericKubernetesResource object, String flaw, ParseContext context);
  }

  /** A parser that treats a malformed object as absent. */
  public static <T, F extends ObjectInfo> KindParser<F> of(
      Kind<F> kind, Class<T> type, Parser<T, F> parser) {
    return new KindParser<>(
        kind,
        (object, context) -> parser.parse(context.convert(type, object), context),
        (object, flaw, context) -> null);
  }

  /** The same for a kind that has no model class. An object of another version is malformed. */
  public static <F extends ObjectInfo> KindParser<F> ofFields(
      Kind<F> kind, Parser<Fields, F> parser) {
    return of(
        kind,
        GenericKubernetesResource.class,
        (object, context) -> {
          checkArgument(
              kind.readsVersionOf(object),
              "it is of %s, and only version %s is read",
              object.getApiVersion(),
              String.join(" or ", kind.versions()));
          return parser.parse(Fields.of(object), context);
        });
  }

  public KindParser<F> withFallback(Fallback<F> fallback) {
    return new KindParser<>(kind, parser, fallback);
  }
}
