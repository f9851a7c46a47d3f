package io.nodekeel.kubernetes.internal.dra;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Joiner;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import io.nodekeel.api.cluster.Device;
import io.nodekeel.kubernetes.internal.kind.Fields;
import io.nodekeel.kubernetes.internal.kind.ObjectInfo;
import io.nodekeel.kubernetes.internal.kind.ParseContext;
import io.nodekeel.scheduling.resources.DraClaims;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one ResourceClaim asks for, in any version of the API.
 *
 * @param requests for each request its alternatives, in order of preference
 */
public record ClaimSpec(
    ImmutableList<ImmutableList<DeviceRequest>> requests, ImmutableList<Constraint> constraints)
    implements ObjectInfo {

  /**
   * The devices of some requests must all have an attribute, with one value or with distinct ones.
   *
   * @param requests empty for all
   */
  record Constraint(ImmutableSet<String> requests, String attribute, boolean distinct) {
    boolean appliesTo(DeviceRequest request) {
      int slash = request.name().indexOf('/');
      return requests.isEmpty()
          || requests.contains(request.name())
          || (slash > 0 && requests.contains(request.name().substring(0, slash)));
    }

    @Nullable Object valueOn(Device device) {
      String ownDomain = device.driver() + "/";
      return attribute.startsWith(ownDomain) && !device.attributes().containsKey(attribute)
          ? device.attributes().get(attribute.substring(ownDomain.length()))
          : device.attributes().get(attribute);
    }
  }

  /** Reads a ResourceClaimTemplate. */
  public static ClaimSpec readTemplate(Fields template, ParseContext context) {
    return read(template.get("spec").get("spec"), context);
  }

  static ClaimSpec read(Fields spec, ParseContext context) {
    Fields devices = spec.get("devices");
    return context.share(
        new ClaimSpec(
            devices.get("requests").items().stream()
                .map(request -> alternatives(request, context))
                .collect(toImmutableList()),
            devices.get("constraints").items().stream()
                .map(ClaimSpec::constraint)
                .collect(toImmutableList())));
  }

  /** So many devices of a class, as the scheduler claims them for an extended resource. */
  public static ClaimSpec of(DeviceClassInfo deviceClass, int count) {
    DeviceSelector selector =
        new DeviceSelector(deviceClass.name(), deviceClass.selectors(), false);
    return new ClaimSpec(
        ImmutableList.of(ImmutableList.of(DeviceRequest.of(selector, count))), ImmutableList.of());
  }

  private static ImmutableList<DeviceRequest> alternatives(Fields request, ParseContext context) {
    String name = request.get("name").text();
    List<Fields> alternatives = request.get("firstAvailable").items();
    if (!alternatives.isEmpty()) {
      return alternatives.stream()
          .map(each -> DeviceRequest.read(name + "/" + each.get("name").text(), each, context))
          .collect(toImmutableList());
    }
    // v1beta1 has the fields of "exactly" in the request itself.
    boolean inline = !request.get("deviceClassName").text().isEmpty();
    return ImmutableList.of(
        DeviceRequest.read(name, inline ? request : request.get("exactly"), context));
  }

  private static Constraint constraint(Fields constraint) {
    boolean distinct = constraint.get("distinctAttribute").isPresent();
    return new Constraint(
        constraint.get("requests").items().stream().map(Fields::text).collect(toImmutableSet()),
        constraint.get(distinct ? "distinctAttribute" : "matchAttribute").requiredText(),
        distinct);
  }

  public Stream<String> classNames() {
    return all().map(request -> request.selector().className()).distinct();
  }

  /** A copy whose requests also have their classes' selectors. */
  public ClaimSpec resolved(Function<String, DeviceClassInfo> classes) {
    return withSelectors(
        selector -> selector.after(classes.apply(selector.className()).selectors()));
  }

  /** A copy that needs no classes, if it asks for nothing but a number of GPUs. */
  public Optional<ClaimSpec> byCountAlone() {
    boolean plain =
        constraints.isEmpty()
            && requests.stream().allMatch(alternatives -> alternatives.size() == 1)
            && all()
                .allMatch(
                    request ->
                        request.count() != DeviceRequest.ALL
                            && request.selector().expressions().isEmpty()
                            && DraClaims.isGpuDeviceClass(request.selector().className()));
    return plain
        ? Optional.of(
            withSelectors(
                selector -> new DeviceSelector(selector.className(), ImmutableList.of(), true)))
        : Optional.empty();
  }

  /** The GPUs that a queue is charged. As in KAI, that goes by the name of the class. */
  public long chargedGpus() {
    return all()
        .filter(
            request ->
                !request.name().contains("/")
                    && DraClaims.isGpuDeviceClass(request.selector().className()))
        .mapToLong(request -> Math.max(1, request.count()))
        .sum();
  }

  Stream<DeviceRequest> all() {
    return requests.stream().flatMap(List::stream);
  }

  private ClaimSpec withSelectors(UnaryOperator<DeviceSelector> change) {
    return new ClaimSpec(
        requests.stream()
            .map(
                alternatives ->
                    alternatives.stream()
                        .map(request -> request.withSelector(change.apply(request.selector())))
                        .collect(toImmutableList()))
            .collect(toImmutableList()),
        constraints);
  }

  @Override
  public String toString() {
    return requests.stream().map(Joiner.on(" or ")::join).collect(joining(" and "));
  }
}
