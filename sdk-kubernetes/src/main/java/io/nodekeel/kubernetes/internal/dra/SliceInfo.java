package io.nodekeel.kubernetes.internal.dra;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import io.nodekeel.api.cluster.Device;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.kubernetes.internal.kind.Fields;
import io.nodekeel.kubernetes.internal.kind.ObjectInfo;
import io.nodekeel.kubernetes.internal.kind.ParseContext;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A ResourceSlice, in any version of the API.
 *
 * @param node {@link #SEVERAL_NODES} unless all of its devices are on one node
 * @param pool the driver and the name of the pool
 * @param slices how many the pool has in this generation
 * @param devices named after their pool; the totals of their counters are yet to be filled in
 * @param counterSets by the name that the devices' counters give
 */
public record SliceInfo(
    String node,
    String pool,
    long generation,
    int slices,
    ImmutableList<Device> devices,
    ImmutableMap<String, ImmutableMap<String, BigDecimal>> counterSets)
    implements ObjectInfo {

  /** No node has this name. */
  public static final String SEVERAL_NODES = "";

  static String poolKey(String driver, String pool) {
    return driver + "/" + pool;
  }

  public static SliceInfo read(Fields slice, ParseContext context) {
    Fields spec = slice.get("spec");
    String driver = context.text(spec.get("driver").requiredText());
    String pool = spec.get("pool").get("name").requiredText();
    List<Fields> devices = spec.get("devices").items();
    Set<String> nodes =
        spec.get("perDeviceNodeSelection").isTrue()
            ? devices.stream()
                .map(device -> body(device).get("nodeName").text())
                .collect(toImmutableSet())
            : Set.of(spec.get("nodeName").text());
    return new SliceInfo(
        nodes.size() == 1 ? context.text(Iterables.getOnlyElement(nodes)) : SEVERAL_NODES,
        context.text(poolKey(driver, pool)),
        spec.get("pool").get("generation").longInteger(0),
        Math.max(1, spec.get("pool").get("resourceSliceCount").count(1)),
        devices.stream()
            .map(device -> device(driver, pool, device, context))
            .collect(toImmutableList()),
        spec.get("sharedCounters").items().stream()
            .collect(
                toImmutableMap(
                    set -> pool + "/" + set.get("name").requiredText(), SliceInfo::counters)));
  }

  /** v1beta1 has all but the name under "basic". */
  private static Fields body(Fields device) {
    return device.get("basic").isPresent() ? device.get("basic") : device;
  }

  private static Device device(String driver, String pool, Fields listed, ParseContext context) {
    Fields body = body(listed);
    Device.Builder device =
        Device.builder(driver, pool + "/" + listed.get("name").requiredText())
            .shareable(body.get("allowMultipleAllocations").isTrue());
    body.get("attributes")
        .entries(value -> value)
        .forEach((name, value) -> attribute(device, context.share(name), value, context));
    body.get("capacity")
        .entries(SliceInfo::capacity)
        .forEach((name, capacity) -> device.capacity(context.share(name), context.share(capacity)));
    List<Device.Counter> counters = new ArrayList<>();
    for (Fields consumed : body.get("consumesCounters").items()) {
      String set = context.text(pool + "/" + consumed.get("counterSet").requiredText());
      counters(consumed)
          .forEach(
              (name, amount) ->
                  counters.add(
                      context.share(new Device.Counter(set, name, amount, BigDecimal.ZERO))));
    }
    return device
        .counters(counters)
        .taints(
            body.get("taints").items().stream().flatMap(taint -> taint(taint).stream()).toList())
        .build();
  }

  /** One of another type, such as a list, is left out, so a selector that reads it fails. */
  private static void attribute(
      Device.Builder device, String name, Fields value, ParseContext context) {
    if (value.get("string").isPresent()) {
      device.attribute(name, context.text(value.get("string").text()));
    } else if (value.get("int").isPresent()) {
      device.attribute(name, value.get("int").longInteger(0));
    } else if (value.get("bool").isPresent()) {
      device.attribute(name, value.get("bool").isTrue());
    } else if (value.get("version").isPresent()) {
      device.attribute(name, context.share(new Device.Version(value.get("version").text())));
    }
  }

  private static Device.Capacity capacity(Fields capacity) {
    Fields policy = capacity.get("requestPolicy");
    Fields range = policy.get("validRange");
    return new Device.Capacity(
        capacity.get("value").quantity(),
        optional(policy.get("default")),
        policy.get("validValues").items().stream().map(Fields::quantity).collect(toImmutableList()),
        optional(range.get("min")),
        optional(range.get("max")),
        optional(range.get("step")));
  }

  private static @Nullable BigDecimal optional(Fields amount) {
    return amount.isPresent() ? amount.quantity() : null;
  }

  private static ImmutableMap<String, BigDecimal> counters(Fields owner) {
    return owner.get("counters").entries(counter -> counter.get("value").quantity());
  }

  /** Empty if its effect keeps no claim away. */
  static Optional<Taint> taint(Fields taint) {
    Fields effect = taint.get("effect");
    return effect.isText("NoSchedule") || effect.isText("NoExecute")
        ? Optional.of(
            new Taint(
                taint.get("key").requiredText(),
                taint.get("value").text(),
                Taint.Effect.parse(effect.text())))
        : Optional.empty();
  }

  /** Whether a selector could pick one of its devices for the claim, or fails on one. */
  public boolean concerns(ClaimSpec claim) {
    DeviceTable table = DeviceTable.of(devices);
    return claim
        .all()
        .anyMatch(request -> !table.selection(request.selector()).candidates().isEmpty());
  }

  /** A pool's key has a slash, which a node's name has not. */
  @Override
  public List<String> indexKeys() {
    return List.of(node, pool);
  }
}
