package io.nodekeel.gcp.internal.capacity;

import com.google.cloud.compute.v1.InstanceGroupManager;
import com.google.common.math.IntMath;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.gcp.internal.api.Advice;
import io.nodekeel.gcp.internal.api.Allowances;
import io.nodekeel.gcp.internal.api.GroupName;
import io.nodekeel.gcp.internal.api.Groups;
import io.nodekeel.gcp.internal.api.Links;
import io.nodekeel.gcp.internal.api.Location;
import io.nodekeel.gcp.internal.api.ProvisioningModel;
import io.nodekeel.gcp.internal.lookup.Lookup;
import io.nodekeel.gcp.internal.template.VmSpec;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.function.BiPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Guesses how many more VMs can be had, from reservations, quota and advice. Thread-safe. */
public final class CapacityHints {
  private static final Duration KEPT_FOR = Duration.ofMinutes(15);
  private static final Pattern SHARED =
      Pattern.compile("projects/([-a-z0-9.:]+)/(?:zones/[^/]+/)?reservations/([^/]+).*");

  /** Google calls a lower score a low chance. */
  private static final double LIKELY = 0.4;

  /** Keeps one round of advice to seven calls. */
  private static final int LARGEST_SIZE_ASKED = 64;

  private final Lookup<Location, List<Allowances.Reservation>> reservations;
  private final Lookup<Location, Map<String, Allowances.Quota>> quotas;
  private final Lookup<Query, OptionalInt> advised;

  /** A group's VMs, and where it makes them. */
  public record Query(
      Location location, List<String> zones, boolean inOneZone, VmSpec vm, int maxSize) {
    public static Query of(GroupName name, InstanceGroupManager group, VmSpec vm, int maxSize) {
      return new Query(
          name.location(),
          Groups.zonesOf(name, group),
          Groups.keepsToOneZone(name, group),
          vm,
          maxSize);
    }
  }

  /** A reservation by its owner's project and its name. */
  private record Named(String project, String name) {}

  public CapacityHints(Allowances allowances, Advice advice, Lookup.Context context) {
    Duration period = Duration.ofMinutes(1);
    reservations =
        new Lookup<>(
            context,
            "Capacity hints lack reservations",
            period,
            KEPT_FOR,
            allowances::reservations);
    quotas =
        new Lookup<>(context, "Capacity hints lack quota", period, KEPT_FOR, allowances::quotas);
    advised =
        new Lookup<>(
            context,
            "Capacity hints lack Compute's advice",
            Duration.ofMinutes(5),
            KEPT_FOR,
            query -> largestLikelySize(advice, query));
  }

  /** The zones, of this project or of those that share with it, whose reservations matter. */
  public static List<Location> reservationZones(Query query) {
    VmSpec vm = query.vm();
    String project = query.location().project();
    Stream<String> owners =
        namesItsReservations(vm)
            ? namedBy(query).stream().map(Named::project).distinct()
            : Stream.of(project).filter(any -> usesOpenReservations(vm));
    return owners
        .flatMap(owner -> query.zones().stream().map(zone -> new Location(owner, zone)))
        .toList();
  }

  /** Whether its VMs get no capacity but that of the reservations that they name. */
  public static boolean namesItsReservations(VmSpec vm) {
    return vm.affinity().getConsumeReservationType().equals("SPECIFIC_RESERVATION");
  }

  /** Never waits. Empty if nothing is known that limits the group. */
  public OptionalInt of(Query query) {
    if (namesItsReservations(query.vm())) {
      List<Named> named = namedBy(query);
      return freeIn(query, (zone, held) -> named.contains(new Named(zone.project(), held.name())));
    }
    VmSpec vm = query.vm();
    OptionalInt unreserved =
        Stream.of(
                quotas.get(query.location().wholeRegion()).map(all -> QuotaRoom.of(vm, all)),
                advised.get(query))
            .flatMap(Optional::stream)
            .flatMapToInt(OptionalInt::stream)
            .min();
    if (unreserved.isEmpty()) {
      return unreserved;
    }
    // A reservation has had its quota and its capacity already.
    OptionalInt reserved =
        freeIn(
            query,
            (zone, held) ->
                !held.specific()
                    && held.machineType().equals(vm.machineType())
                    && (held.gpus() == vm.gpuCount() || !vm.machine().gpus().isEmpty()));
    return OptionalInt.of(IntMath.saturatedAdd(unreserved.getAsInt(), reserved.orElse(0)));
  }

  /** Empty if some of the reservations are not known. */
  private OptionalInt freeIn(Query query, BiPredicate<Location, Allowances.Reservation> usable) {
    int free = 0;
    boolean known = true;
    for (Location zone : reservationZones(query)) {
      Optional<List<Allowances.Reservation>> listed = reservations.get(zone);
      known &= listed.isPresent();
      for (Allowances.Reservation held : listed.orElse(List.of())) {
        free += usable.test(zone, held) ? held.free() : 0;
      }
    }
    return known ? OptionalInt.of(free) : OptionalInt.empty();
  }

  private static boolean usesOpenReservations(VmSpec vm) {
    return vm.model() == ProvisioningModel.STANDARD
        && !vm.affinity().getConsumeReservationType().equals("NO_RESERVATION");
  }

  /** A value may go on to name a block of its reservation. */
  private static List<Named> namedBy(Query query) {
    List<Named> named = new ArrayList<>();
    for (String value : query.vm().affinity().getValuesList()) {
      Matcher shared = SHARED.matcher(Links.path(value));
      named.add(
          shared.matches()
              ? new Named(shared.group(1), shared.group(2))
              : new Named(query.location().project(), value.split("/", 2)[0]));
    }
    return named;
  }

  /** The advice scores one size at a time, so the size is halved until it is likely. */
  private static OptionalInt largestLikelySize(Advice advice, Query query) throws CloudException {
    int first = Math.min(query.maxSize(), LARGEST_SIZE_ASKED);
    for (int size = first; size > 0; size /= 2) {
      OptionalDouble score =
          advice.obtainability(
              query.location(), query.zones(), query.inOneZone(), query.vm().forAdvice(), size);
      if (score.isEmpty()) {
        return OptionalInt.empty();
      } else if (score.getAsDouble() >= LIKELY) {
        return OptionalInt.of(size == first ? query.maxSize() : size);
      }
    }
    return OptionalInt.of(0);
  }
}
