package io.nodekeel.kubernetes.internal.dra;

import com.google.common.collect.ImmutableList;
import io.nodekeel.kubernetes.internal.cel.CelSelector;
import io.nodekeel.kubernetes.internal.kind.Fields;
import io.nodekeel.kubernetes.internal.kind.ObjectInfo;
import io.nodekeel.kubernetes.internal.kind.ParseContext;
import java.time.Instant;
import java.util.List;

/**
 * A DeviceClass.
 *
 * @param extendedResource the resource that its devices serve; empty if none
 */
public record DeviceClassInfo(
    String name, ImmutableList<CelSelector> selectors, String extendedResource, Instant createdAt)
    implements ObjectInfo {

  /** With the name of any class after it, this is a resource that the class serves. */
  public static final String IMPLICIT_RESOURCE = "deviceclass.resource.kubernetes.io/";

  public static DeviceClassInfo read(Fields deviceClass, ParseContext context) {
    Fields spec = deviceClass.get("spec");
    return new DeviceClassInfo(
        context.key(),
        DeviceSelector.read(spec.get("selectors"), context),
        spec.get("extendedResourceName").text(),
        context.createdAt());
  }

  @Override
  public List<String> indexKeys() {
    return extendedResource.isEmpty() ? List.of() : List.of(extendedResource);
  }
}
