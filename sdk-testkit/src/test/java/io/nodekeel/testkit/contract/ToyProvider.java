package io.nodekeel.testkit.contract;

import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudError.Kind;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.CloudProvider;
import io.nodekeel.api.provider.Deletion;
import io.nodekeel.api.provider.Finding;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.Instance;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.api.provider.Resize;
import io.nodekeel.testkit.contract.CloudFixture.Fault;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A provider for the {@link ToyCloud} that is right but for the flaws that it is given. */
final class ToyProvider implements CloudProvider {
  private final ToyCloud cloud;
  private final Set<Flaw> flaws;
  private final Thread creator = Thread.currentThread();
  private final List<Runnable> laterSteps = new ArrayList<>();

  ToyProvider(ToyCloud cloud, Set<Flaw> flaws) {
    this.cloud = cloud;
    this.flaws = flaws;
  }

  @Override
  public List<NodeGroup> nodeGroups() {
    if (has(Flaw.SERVES_ONE_THREAD) && !Thread.currentThread().equals(creator)) {
      return List.of();
    }
    return cloud.pools.keySet().stream()
        .filter(id -> !id.equals("foreign") || has(Flaw.LISTS_FOREIGN_GROUPS))
        .<NodeGroup>map(Group::new)
        .toList();
  }

  @Override
  public List<Finding> diagnose() {
    if (has(Flaw.TRIES_A_RESIZE_TO_DIAGNOSE)) {
      cloud.pools.values().forEach(pool -> pool.target++);
    }
    return List.of(Finding.of(Finding.Level.OK, "resizing", "allowed"));
  }

  @Override
  public void close() {
    if (has(Flaw.EMPTIES_GROUPS_ON_CLOSE)) {
      cloud.pools.values().forEach(pool -> pool.target = 0);
    }
  }

  @Override
  public String toString() {
    return "toy provider" + (has(Flaw.PRINTS_ITS_TOKEN) ? " with " + ToyCloud.TOKEN : "");
  }

  private boolean has(Flaw flaw) {
    return flaws.contains(flaw);
  }

  private void signIn() throws CloudException {
    if (cloud.faults.contains(Fault.REFUSED_CREDENTIALS)) {
      IOException cause = new IOException("bad token " + ToyCloud.TOKEN);
      throw new CloudException(
          Kind.DENIED, "refused", has(Flaw.PASSES_ON_THE_CLOUDS_ERROR) ? cause : null);
    }
  }

  private void awaitReply() throws CloudException {
    if (cloud.faults.contains(Fault.LOST_REPLIES)) {
      throw new CloudException(Kind.TRANSIENT, "no reply");
    }
  }

  private final class Group implements NodeGroup {
    private final String id;
    private final ToyCloud.Pool pool;
    private final int firstImage;
    private final Set<String> everPreempted = new HashSet<>();

    Group(String id) {
      this.id = id;
      pool = cloud.pools.get(id);
      firstImage = pool.image;
    }

    @Override
    public String id() {
      return id;
    }

    @Override
    public void advance() {
      synchronized (laterSteps) {
        laterSteps.forEach(Runnable::run);
        laterSteps.clear();
      }
    }

    @Override
    public GroupState refresh() throws CloudException {
      signIn();
      boolean stale = cloud.faults.contains(Fault.STALE_LISTINGS);
      List<String> machines =
          stale && has(Flaw.BELIEVES_STALE_INSTANCES) ? pool.listedMachines : pool.machines;
      if (cloud.faults.contains(Fault.BROKEN_LISTINGS)) {
        if (!has(Flaw.SHOWS_HALF_A_LISTING)) {
          throw new CloudException(Kind.TRANSIENT, "a page failed");
        }
        machines = machines.subList(0, 1);
      }
      if (has(Flaw.WRITES_WHILE_READING)) {
        pool.target = Math.max(pool.target, pool.min);
      }
      boolean late = has(Flaw.SHOWS_GROWTH_LATE) || (stale && has(Flaw.BELIEVES_A_STALE_TARGET));
      return GroupState.builder(has(Flaw.REPORTS_NO_MINIMUM) ? 0 : pool.min, pool.max)
          .targetSize(late ? pool.listedTarget : pool.target)
          .instances(machines.stream().map(this::instanceOf).toList())
          .traits(
              has(Flaw.LOSES_AN_INSTANCE_IN_SILENCE)
                  ? Set.of(GroupState.Trait.BEST_EFFORT_DELETION)
                  : Set.of(GroupState.Trait.ATOMIC_GROWTH))
          .build();
    }

    private Instance instanceOf(String machine) {
      boolean taken = cloud.preempted.contains(machine);
      Instance instance =
          Instance.of(machine, taken ? Instance.State.STOPPED : Instance.State.RUNNING);
      if (taken && has(Flaw.NEVER_FORGETS_A_PREEMPTION)) {
        everPreempted.add(machine);
      }
      if ((taken && !has(Flaw.OVERLOOKS_PREEMPTION)) || everPreempted.contains(machine)) {
        instance = instance.asPreempted();
      }
      int image =
          has(Flaw.COMPARES_WITH_THE_IMAGE_AT_ITS_START)
              ? firstImage
              : cloud.images.get(
                  has(Flaw.OUTDATES_THE_WHOLE_GROUP) ? pool.machines.get(0) : machine);
      if (image != pool.image || has(Flaw.OUTDATES_EVERY_INSTANCE)) {
        instance = instance.withDrift("its image is " + image);
      }
      Instant deadline =
          cloud.deadlines.get(
              has(Flaw.GIVES_NOTICE_TO_THE_WHOLE_GROUP) ? pool.machines.get(0) : machine);
      return deadline == null ? instance : instance.withNotice(deadline, "maintenance");
    }

    @Override
    public void grow(Resize request) throws CloudException {
      signIn();
      if (request.to() > pool.max && !has(Flaw.IGNORES_THE_MAXIMUM)) {
        throw new CloudException(Kind.INVALID, "above the maximum");
      }
      if (has(Flaw.ADDS_TO_THE_TARGET)
          || (request.atomic() && has(Flaw.QUEUES_EVERY_ATOMIC_REQUEST))) {
        pool.target += request.to() - request.from();
        return;
      }
      resize(request);
      if (has(Flaw.RETRIES_BY_ADDING) && cloud.faults.contains(Fault.LOST_REPLIES)) {
        pool.target += request.to() - request.from();
      }
      awaitReply();
    }

    @Override
    public void withdraw(Resize request) throws CloudException {
      if (request.to() < pool.min && !has(Flaw.IGNORES_THE_MINIMUM)) {
        throw new CloudException(Kind.INVALID, "below the minimum");
      } else if (request.to() < pool.machines.size() && !has(Flaw.WITHDRAWS_INSTANCES)) {
        throw new CloudException(Kind.CONFLICT, "the machines exist");
      } else if (!has(Flaw.WITHDRAWS_NOTHING) && !has(Flaw.NEVER_CANCELS_ATOMIC_GROWTH)) {
        resize(request);
      }
    }

    @Override
    public Map<String, CloudError> delete(Deletion request) throws CloudException {
      Map<String, CloudError> refused = new HashMap<>();
      for (String machine : request.providerIds()) {
        Optional<ToyCloud.Pool> owner =
            cloud.pools.values().stream().filter(any -> any.machines.contains(machine)).findFirst();
        if (owner.isEmpty()) {
          pool.target -= has(Flaw.LOWERS_FOR_MISSING_INSTANCES) ? 1 : 0;
        } else if (!owner.get().equals(pool) && !has(Flaw.DELETES_FOREIGN_INSTANCES)) {
          refused.put(machine, new CloudError(Kind.INVALID, "not ours"));
        } else if (cloud.undeletable.contains(machine)) {
          refused.put(machine, new CloudError(Kind.DENIED, "protected"));
          pool.target -= has(Flaw.LOWERS_FOR_FAILED_DELETIONS) ? 1 : 0;
        } else {
          remove(machine, owner.get());
        }
      }
      awaitReply();
      return refused;
    }

    private void remove(String machine, ToyCloud.Pool owner) throws CloudException {
      owner.machines.remove(has(Flaw.LETS_THE_CLOUD_CHOOSE) ? owner.machines.get(0) : machine);
      if (has(Flaw.STOPS_AT_A_LOST_REPLY)) {
        awaitReply();
      }
      if (has(Flaw.LOSES_AN_INSTANCE_IN_SILENCE)) {
        laterSteps.add(() -> owner.machines.remove(0));
        owner.target--;
      } else if (has(Flaw.KEEPS_PROGRESS_IN_MEMORY)) {
        laterSteps.add(() -> owner.target--);
      } else if (owner.target > 1 || !has(Flaw.CANNOT_SEND_ZERO)) {
        owner.target--;
      }
    }

    private void resize(Resize request) throws CloudException {
      if (pool.target != request.from()
          && pool.target != request.to()
          && !has(Flaw.OVERWRITES_THE_TARGET)) {
        throw new CloudException(Kind.CONFLICT, "the target is " + pool.target);
      }
      pool.target = request.to();
    }
  }
}
