package io.nodekeel.nebius;

import static io.nodekeel.nebius.Rig.deletion;
import static io.nodekeel.nebius.Rig.errorOf;
import static io.nodekeel.nebius.Rig.h100;
import static io.nodekeel.nebius.Rig.resize;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import com.google.protobuf.ByteString;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.CloudProvider;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.api.provider.StateStore;
import io.nodekeel.nebius.emulator.Delay;
import io.nodekeel.nebius.emulator.GroupDefinition;
import io.nodekeel.nebius.emulator.GroupView;
import io.nodekeel.nebius.emulator.NebiusEmulator;
import io.nodekeel.nebius.emulator.Quirk;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class AdoptionTest {
  @AutoClose private final Rig rig = new Rig();
  @AutoClose private final Log log = new Log();
  private final NebiusEmulator nebius = rig.nebius;

  @Test
  void readingAdoptsNothing() throws CloudException {
    String id = optIn(h100("train").autoscaling(1, 6));

    GroupState state = rig.connect(id).refresh();

    assertThat(state).hasToString("target 1 in 1..6, 1 instances");
    assertThat(rig.takeChanges()).isEmpty();
  }

  @Test
  void oneUpdateFixesTheSizeAndSavesTheBoundsForTheNextProcess() throws CloudException {
    String id = optIn(h100("train").autoscaling(1, 6).label("team", "ml"));
    NodeGroup group = rig.connect(id);
    nebius.resize(id, 3);
    GroupView before = nebius.group(id);

    group.advance();
    group.advance();

    GroupView after = nebius.group(id);
    assertThat(rig.takeChanges()).hasSize(1);
    assertThat(after.autoscaling()).isEmpty();
    assertThat(after.labels())
        .containsOnly(entry("team", "ml"), entry("nodekeel-bounds", "v1-1-6"));
    assertThat(after.restOfSpec()).isEqualTo(before.restOfSpec());
    assertThat(log.text()).containsOnlyOnce("WARN").contains("AUTOSCALER IS NOW OFF", "hand-back");
    rig.store = StateStore.inMemory();
    assertThat(rig.connect(id).refresh()).hasToString("target 3 in 1..6, 3 instances");
  }

  @Test
  void growthAdoptsFirst() throws CloudException {
    String id = optIn(h100("train").autoscaling(0, 6));

    rig.connect(id).grow(resize(0, 2));

    assertThat(nebius.group(id).target()).isEqualTo(2);
    assertThat(nebius.group(id).labels()).containsEntry("nodekeel-bounds", "v1-0-6");
  }

  @ParameterizedTest
  @EnumSource(names = {"TEMPLATE_IS_REQUIRED", "ZERO_NEEDS_THE_MASK"})
  void handingBackRestoresTheGroupWhateverOurOwnBoundsWere(Quirk quirk) throws CloudException {
    nebius.enable(quirk);
    String id = optIn(h100("train").autoscaling(0, 6));
    rig.set("groups.train.max-size", 20);
    GroupView before = nebius.group(id);
    assertThat(rig.run(rig.connect(id), ofSeconds(10)).maxSize()).isEqualTo(20);
    rig.set("groups.train.hand-back", true);
    NodeGroup group = rig.connect(id);
    assertThat(group.refresh().growthPause()).isPresent();

    group.advance();

    assertThat(nebius.group(id))
        .usingRecursiveComparison()
        .withEqualsForType(Object::equals, ByteString.class)
        .ignoringFields("resourceVersion")
        .isEqualTo(before);
    assertThat(rig.connect().nodeGroups()).isEmpty();
    assertThat(errorOf(() -> group.grow(resize(0, 1))).message())
        .contains("not in Nodekeel's care");
  }

  @Test
  void handingBackWaitsForARemoval() throws CloudException {
    String id = optIn(h100("train").fixedCount(2).label("nodekeel-bounds", "v1-0-6"));
    rig.connect(id).delete(deletion(rig.instances(id).get(1)));
    rig.set("groups.train.hand-back", true);

    rig.run(rig.connect(id), ofMinutes(2));

    assertThat(nebius.group(id).autoscaling()).containsExactly(0, 6);
    assertThat(nebius.group(id).target()).isOne();
  }

  @Test
  void handingBackAGroupThatOutgrewItsBoundsCostsNoNode() throws CloudException {
    String id = optIn(h100("train").fixedCount(9).label("nodekeel-bounds", "v1-0-6"));
    rig.set("groups.train.hand-back", true);

    rig.run(rig.connect(id), ofMinutes(2));

    assertThat(nebius.group(id).autoscaling()).containsExactly(0, 9);
    assertThat(rig.instances(id)).hasSize(9);
  }

  @Test
  void adoptionKeepsInstancesThatTheStatusDoesNotShowYet() throws CloudException {
    nebius.setDelay(Delay.STATUS, ofMinutes(1));
    String id = optIn(h100("train").autoscaling(3, 6));
    nebius.resize(id, 5);

    rig.connect(id).advance();

    assertThat(nebius.group(id).target()).isEqualTo(5);
  }

  @Test
  void theAdoptedMinimumOutlastsTheAdoptSetting() throws CloudException {
    String id = rig.manage(h100("train").fixedCount(2).label("nodekeel-bounds", "v1-2-8"));

    assertThat(rig.connect(id).refresh().minSize()).isEqualTo(2);
  }

  @Test
  void aMaximumOfZeroIsZero() throws CloudException {
    assertThat(rig.connect(optIn(h100("train").autoscaling(0, 0))).refresh().maxSize()).isZero();
  }

  @Test
  void defaultsTakeOnlyTheGroupsThatTheySuit() throws CloudException {
    String id = nebius.addGroup(h100("elastic").autoscaling(0, 2));
    nebius.addGroup(h100("system").fixedCount(1));
    nebius.addGroup(h100("rack").nvlink().fixedCount(1));
    assertThat(rig.connect().nodeGroups()).isEmpty();

    rig.set("group-defaults.adopt", true);

    assertThat(rig.connect().nodeGroups()).extracting(NodeGroup::id).containsExactly(id);
  }

  @Test
  void aNamedGroupThatCannotBeUsedSaysWhy() throws CloudException {
    assertUnusable(rig.manage(h100("elastic").autoscaling(0, 2)), "set 'adopt: true'");
    assertUnusable(rig.manage(h100("rack").nvlink()), "NVLink");
    assertUnusable(optIn(h100("fixed")), "set its 'max-size'");
    assertUnusable(
        optIn(h100("later").label("nodekeel-bounds", "v2-0-3")), "not of the form v1-MIN-MAX");
    rig.set("groups.upside-down.min-size", 11);
    assertUnusable(
        rig.manage(h100("upside-down")), "minimum of 11 is above its maximum of 10; see ");

    assertThat(rig.takeChanges()).isEmpty();
  }

  @Test
  void warnsOnceOfAMistypedNameAndOfAnAdoptedGroupThatIsLeftOut() throws CloudException {
    nebius.addGroup(h100("train").label("nodekeel-bounds", "v1-0-3"));
    rig.set("groups.trian.adopt", true);
    CloudProvider provider = rig.connect();

    provider.nodeGroups();
    provider.nodeGroups();

    assertThat(log.text())
        .containsOnlyOnce("no node group 'trian'")
        .containsOnlyOnce("may have no autoscaler");
  }

  private void assertUnusable(String id, String cause) throws CloudException {
    NodeGroup group = rig.connect(id);
    group.advance();
    assertThat(errorOf(group::refresh).message()).contains(cause);
    assertThat(errorOf(() -> group.grow(resize(0, 1))).message()).contains(cause);
  }

  private String optIn(GroupDefinition definition) {
    String id = nebius.addGroup(definition);
    rig.set("groups." + id + ".adopt", true);
    return id;
  }
}
