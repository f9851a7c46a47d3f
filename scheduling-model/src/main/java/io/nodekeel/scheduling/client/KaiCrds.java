package io.nodekeel.scheduling.client;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ImmutableList;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.nodekeel.scheduling.internal.Json;
import io.nodekeel.scheduling.internal.kinds.Kinds;
import io.nodekeel.scheduling.model.KaiResource;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;

/**
 * The CustomResourceDefinitions of the six kinds, generated from the Java types.
 *
 * <p>They are for clusters without KAI, such as test clusters. Where KAI is installed, leave its
 * own definitions in place.
 */
public final class KaiCrds {
  private KaiCrds() {}

  /** All definitions, freshly read. */
  public static ImmutableList<CustomResourceDefinition> all() {
    return Kinds.ALL.stream().map(KaiCrds::of).collect(toImmutableList());
  }

  /** The definition of one kind, freshly read. */
  public static CustomResourceDefinition of(Class<? extends KaiResource<?, ?>> kind) {
    return Json.read(yamlOf(kind), CustomResourceDefinition.class);
  }

  /** The manifest of one kind's definition. */
  public static String yamlOf(Class<? extends KaiResource<?, ?>> kind) {
    String path = "/META-INF/fabric8/" + HasMetadata.getFullResourceName(kind) + "-v1.yml";
    try (InputStream in = KaiCrds.class.getResourceAsStream(path)) {
      if (in == null) {
        throw new IllegalStateException(path + " is not on the class path");
      }
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException("cannot read " + path, e);
    }
  }
}
