package io.nodekeel.kubernetes.internal.view;

import com.google.common.collect.Sets;
import io.nodekeel.kubernetes.internal.dra.DeviceClassInfo;
import io.nodekeel.kubernetes.internal.kind.Kind;
import io.nodekeel.kubernetes.internal.kind.ObjectInfo;
import io.nodekeel.kubernetes.internal.objects.Kinds;
import io.nodekeel.kubernetes.internal.translate.ClusterDrivers;
import java.util.Comparator;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The drivers' declarations as the store has them. */
record StoredDrivers(ObjectStore store) implements ClusterDrivers {

  /** Of two classes for one resource the newer wins, and then the first by name. */
  private static final Comparator<DeviceClassInfo> PREFERRED =
      Comparator.comparing(DeviceClassInfo::createdAt)
          .reversed()
          .thenComparing(DeviceClassInfo::name);

  @Override
  public Optional<DeviceClassInfo> deviceClass(String name) {
    return store.find(Kinds.DEVICE_CLASS, name);
  }

  @Override
  public Optional<DeviceClassInfo> classServing(String resource) {
    return resource.startsWith(DeviceClassInfo.IMPLICIT_RESOURCE)
        ? deviceClass(resource.substring(DeviceClassInfo.IMPLICIT_RESOURCE.length()))
        : store.byIndex(Kinds.DEVICE_CLASS, resource).stream().min(PREFERRED);
  }

  @Override
  public boolean hasDeviceClasses() {
    return !store.all(Kinds.DEVICE_CLASS).isEmpty();
  }

  @Override
  public boolean hasClaimTemplates() {
    return !store.all(Kinds.CLAIM_TEMPLATE).isEmpty();
  }

  @Override
  public boolean limitsVolumesOf(String driver) {
    return !store.keysByIndex(Kinds.CSI_NODE, driver).isEmpty();
  }

  /**
   * Whether an update that the store has taken in changes an answer, or the devices of any node.
   */
  boolean areChangedBy(Kind<?> kind, @Nullable ObjectInfo before, @Nullable ObjectInfo after) {
    if (kind == Kinds.CLAIM_TEMPLATE) {
      return store.all(kind).size() == (after == null ? 0 : 1) && (before == null || after == null);
    } else if (kind != Kinds.CSI_NODE) {
      return kind == Kinds.DEVICE_CLASS || kind == Kinds.DEVICE_TAINT_RULE;
    }
    Set<String> had = before == null ? Set.of() : Set.copyOf(before.indexKeys());
    Set<String> has = after == null ? Set.of() : Set.copyOf(after.indexKeys());
    return Sets.symmetricDifference(had, has).stream()
        .anyMatch(
            driver -> store.keysByIndex(kind, driver).size() == (has.contains(driver) ? 1 : 0));
  }
}
