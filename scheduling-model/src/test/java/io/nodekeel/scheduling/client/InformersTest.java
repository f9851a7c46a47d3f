package io.nodekeel.scheduling.client;

import static io.nodekeel.scheduling.TestCluster.PATIENCE;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.LabelSelector;
import io.fabric8.kubernetes.api.model.NamespaceBuilder;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.cache.Cache;
import io.nodekeel.scheduling.Fixtures;
import io.nodekeel.scheduling.TestCluster;
import io.nodekeel.scheduling.Trees;
import io.nodekeel.scheduling.constants.KaiLabels;
import io.nodekeel.scheduling.internal.Json;
import io.nodekeel.scheduling.internal.kinds.Kinds;
import io.nodekeel.scheduling.model.KaiResource;
import io.nodekeel.scheduling.model.binding.BindRequest;
import io.nodekeel.scheduling.model.binding.BindRequestSpec;
import io.nodekeel.scheduling.model.config.ConfigSpec;
import io.nodekeel.scheduling.model.config.KaiConfig;
import io.nodekeel.scheduling.model.podgroup.PodGroup;
import io.nodekeel.scheduling.model.podgroup.PodGroupSpec;
import io.nodekeel.scheduling.model.queue.Queue;
import io.nodekeel.scheduling.model.queue.QueueStatus;
import io.nodekeel.scheduling.model.shard.SchedulingShard;
import io.nodekeel.scheduling.model.shard.SchedulingShardSpec;
import io.nodekeel.scheduling.model.topology.Topology;
import io.nodekeel.scheduling.model.topology.TopologySpec;
import io.nodekeel.testkit.controlplane.RequiresControlPlane;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

@RequiresControlPlane
class InformersTest {
  private static TestCluster cluster;
  private static KaiClient kai;

  private final KaiInformers informers = kai.newInformers();

  @BeforeAll
  static void start() {
    // These CRDs play a later KAI: they store what our types do not know, or cannot hold.
    List<CustomResourceDefinition> crds = KaiCrds.all();
    crds.forEach(
        crd ->
            Trees.schemaOf(crd)
                .getProperties()
                .get("spec")
                .setXKubernetesPreserveUnknownFields(true));
    Trees.schemaOf(crds.get(Kinds.ALL.indexOf(PodGroup.class)))
        .getProperties()
        .get("spec")
        .getProperties()
        .keySet()
        .removeAll(Set.of("minMember", "preemptibility"));
    cluster = TestCluster.start(crds);
    kai = cluster.kai();
    cluster
        .client()
        .resource(new NamespaceBuilder().withNewMetadata().withName("other").endMetadata().build())
        .create();
  }

  @AfterAll
  static void stop() {
    cluster.close();
  }

  @AfterEach
  void clean() {
    informers.close();
    Kinds.ALL.forEach(
        kind ->
            cluster
                .client()
                .genericKubernetesResources(ResourceDefinitionContext.fromResourceType(kind))
                .inAnyNamespace()
                .delete());
  }

  @Test
  void everyKindsInformerSeesAddUpdateAndDelete() throws Exception {
    List<Informer<?>> all =
        List.of(
            informers.queues(),
            informers.podGroups(),
            informers.bindRequests(),
            informers.topologies(),
            informers.configs(),
            informers.schedulingShards());
    Events events = new Events();
    all.forEach(informer -> informer.addHandler(events));
    assertThat(all).noneMatch(Informer::hasSynced);
    sync(informers);
    assertThat(all).allMatch(Informer::hasSynced);

    for (int i = 0; i < all.size(); i++) {
      var kind = Kinds.ALL.get(i);
      Lister<?> lister = all.get(i).lister();
      KaiResource<?, ?> object =
          cluster
              .client()
              .resource(
                  (KaiResource<?, ?>)
                      Json.convert(Trees.fullObject(KaiCrds.of(kind), "seen"), kind))
              .create();
      assertThat(events.next()).isEqualTo("add seen {}");
      assertThat(lister.byIndex(Index.BY_NODE_POOL, "")).singleElement().isEqualTo(object);

      object.getMetadata().setLabels(Map.of(KaiLabels.NODE_POOL, "gpu"));
      cluster.client().resource(object).update();
      assertThat(events.next()).isEqualTo("update seen {} -> seen {kai.scheduler/node-pool=gpu}");
      assertThat(lister.byIndex(Index.BY_NODE_POOL, "")).isEmpty();
      assertThat(lister.byIndex(Index.BY_NODE_POOL, "gpu")).hasSize(1);

      cluster.client().resource(object).delete();
      assertThat(events.next()).startsWith("delete seen");
      assertThat(lister.list()).isEmpty();
    }
  }

  @Test
  void changingWhatAListerOrHandlerGotLeavesTheCacheAlone() throws Exception {
    Queue stored = kai.queues().resource(Fixtures.queue("team", "org", 1, 1)).create();
    stored.setStatus(QueueStatus.builder().setAllocated(Fixtures.resources("cpu=1")).build());
    stored = kai.queues().resource(stored).updateStatus();
    Lister<Queue> lister = informers.queues().lister();
    Events events = new Events();
    informers.queues().addHandler(events);
    sync(informers);
    assertThat(events.next()).startsWith("add team");

    for (Queue queue :
        List.of(
            lister.get("team").orElseThrow(),
            lister.list().get(0),
            lister.byIndex(Index.QUEUES_BY_PARENT, "org").get(0),
            (Queue) events.lastAdded)) {
      queue.getStatus().getAllocated().get("cpu").setAmount("9");
      queue.getMetadata().getLabels().put("changed", "yes");
      queue.setSpec(null);
    }

    assertThat(lister.get("team")).contains(stored);
  }

  @Test
  void listersFindByNameNamespaceSelectorAndIndex() throws Exception {
    createPodGroup("other", "a", "tier=gold", "research");
    createPodGroup("default", "b", "tier=silver", "research");
    createPodGroup("default", "a", "", "serving");
    kai.bindRequests()
        .resource(
            new BindRequest(
                "other",
                "bind",
                BindRequestSpec.builder().setPodName("p").setSelectedNode("n").build()))
        .create();
    kai.topologies()
        .resource(new Topology("racks", TopologySpec.ofLabels("zone", "rack")))
        .create();
    kai.schedulingShards()
        .resource(
            new SchedulingShard(
                "gpu", SchedulingShardSpec.builder().setPartitionLabelValue("pool").build()))
        .create();
    kai.configs().resource(new KaiConfig("kai-config", ConfigSpec.builder().build())).create();
    Kinds.ALL.forEach(informers::of);
    sync(informers);
    Lister<PodGroup> groups = informers.podGroups().lister();

    assertThat(keys(groups.list())).isEqualTo("default/a default/b other/a");
    assertThat(keys(groups.inNamespace("default"))).isEqualTo("default/a default/b");
    assertThat(keys(groups.byIndex(Index.POD_GROUPS_BY_QUEUE, "research")))
        .isEqualTo("default/b other/a");
    assertThat(keys(groups.list(selector("matchLabels: {tier: gold}")))).isEqualTo("other/a");
    assertThat(
            keys(
                groups.list(
                    selector("matchExpressions: [{key: tier, operator: NotIn, values: [gold]}]"))))
        .isEqualTo("default/a default/b");
    assertThat(
            keys(
                groups.inNamespace(
                    "default", selector("matchExpressions: [{key: tier, operator: Exists}]"))))
        .isEqualTo("default/b");
    assertThat(groups.get("other", "a")).isPresent();
    assertThat(groups.get("other", "b")).isEmpty();
    assertThatIllegalArgumentException()
        .isThrownBy(() -> groups.get("a"))
        .withMessageContaining("namespace");
    assertThat(
            keys(informers.bindRequests().lister().byIndex(Index.BIND_REQUESTS_BY_POD, "other/p")))
        .isEqualTo("other/bind");
    assertThat(keys(informers.bindRequests().lister().byIndex(Index.BIND_REQUESTS_BY_NODE, "n")))
        .isEqualTo("other/bind");
    assertThat(
            keys(informers.topologies().lister().byIndex(Index.TOPOLOGIES_BY_NODE_LABEL, "rack")))
        .isEqualTo("racks");
    assertThat(
            keys(informers.schedulingShards().lister().byIndex(Index.SHARDS_BY_PARTITION, "pool")))
        .isEqualTo("gpu");
    assertThat(informers.configs().lister().get("kai-config")).isPresent();

    // It throws for the group without the label.
    Index<PodGroup> byTier =
        Index.of("tier", group -> List.of(group.getMetadata().getLabels().get("tier")));
    assertThat(keys(groups.byIndex(byTier, "gold"))).isEqualTo("other/a");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> groups.byIndex(Index.of("tier", group -> List.of()), "gold"));
  }

  @Test
  void optionsNarrowTheWatchAndResync() throws Exception {
    createPodGroup("other", "wanted", "tier=gold", "q");
    createPodGroup("other", "wrong-label", "", "q");
    createPodGroup("default", "wrong-namespace", "tier=gold", "q");
    Events events = new Events();
    try (KaiInformers narrow =
        kai.newInformers(
            InformerOptions.all()
                .inNamespace("other")
                .withLabelSelector("tier in (gold)")
                .withResyncPeriod(Duration.ofSeconds(1)))) {
      narrow.podGroups().addHandler(events);
      narrow.queues();
      sync(narrow);

      assertThat(keys(narrow.podGroups().lister().list())).isEqualTo("other/wanted");
      assertThat(List.of(events.next(), events.next()))
          .containsExactly(
              "add wanted {tier=gold}", "update wanted {tier=gold} -> wanted {tier=gold}");
    }
  }

  @Test
  void unknownFieldsAndValuesSurviveAnEditThroughTheServer() {
    var job =
        kai.podGroups()
            .resource(Fixtures.podGroup("{preemptibility: on-sundays, later: {a: [1]}}"));
    job.create();

    PodGroup read = job.get();
    read.setSpec(read.getSpec().toBuilder().setQueue("moved").build());
    kai.podGroups().resource(read).update();

    assertThat(job.get().getSpec())
        .isEqualTo(
            Fixtures.podGroup("{queue: moved, preemptibility: on-sundays, later: {a: [1]}}")
                .getSpec());
  }

  @Test
  void anUnreadableObjectAffectsOnlyItself() throws Exception {
    setMinMember("broken", "many");
    Events events = new Events();
    informers.podGroups().addHandler(events);
    Lister<PodGroup> lister = informers.podGroups().lister();
    sync(informers);

    createPodGroup("default", "fine", "", "q");
    assertThat(events.next()).isEqualTo("add fine {}");
    assertThat(keys(lister.byIndex(Index.POD_GROUPS_BY_QUEUE, "q"))).isEqualTo("default/fine");
    assertThat(lister.unreadable())
        .hasSize(1)
        .extractingByKey("default/broken")
        .asString()
        .contains("many");

    setMinMember("broken", 2);
    assertThat(events.next()).isEqualTo("add broken {}");
    setMinMember("broken", "many");
    assertThat(events.next()).isEqualTo("delete broken {}");
    assertThat(keys(lister.list())).isEqualTo("default/fine");
  }

  @Test
  void aRemovedHandlerHearsNoMore() throws Exception {
    Events removed = new Events();
    Events kept = new Events();
    informers.podGroups().addHandler(removed).run();
    informers.podGroups().addHandler(kept);
    sync(informers);

    createPodGroup("default", "late", "", "q");

    assertThat(kept.next()).isEqualTo("add late {}");
    assertThat(removed.seen).isEmpty();
  }

  @Test
  void informersRecoverFromARestartAndStopOnClose() throws Exception {
    Informer<Queue> queues = informers.queues();
    sync(informers);

    cluster.plane().restartApiServer();
    await()
        .atMost(PATIENCE)
        .ignoreExceptions()
        .until(() -> Kinds.ALL.stream().allMatch(kai::serves));
    kai.queues().resource(Fixtures.queue("after", null, 1, 1)).create();
    await()
        .atMost(PATIENCE)
        .until(() -> queues.lister().get("after").isPresent() && queues.isWatching());

    informers.close();
    await().atMost(PATIENCE).until(() -> !queues.isWatching());
    assertThatThrownBy(informers::start).hasMessage("the informers are closed");
    assertThat(kai.queues().list().getItems()).hasSize(1);
  }

  private static void sync(KaiInformers informers) throws Exception {
    informers.start().get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
  }

  private static void createPodGroup(String namespace, String name, String labels, String queue) {
    PodGroup group = new PodGroup(namespace, name, PodGroupSpec.builder().setQueue(queue).build());
    group.getMetadata().setLabels(Fixtures.pairs(labels));
    kai.podGroups().resource(group).create();
  }

  private static void setMinMember(String name, Object value) {
    var raw =
        Json.convert(
            new PodGroup("default", name, PodGroupSpec.builder().build()),
            GenericKubernetesResource.class);
    raw.setAdditionalProperty("spec", Map.of("minMember", value));
    cluster
        .client()
        .genericKubernetesResources(ResourceDefinitionContext.fromResourceType(PodGroup.class))
        .resource(raw)
        .serverSideApply();
  }

  private static LabelSelector selector(String yaml) {
    return Fixtures.yaml(yaml, LabelSelector.class);
  }

  private static String keys(List<? extends HasMetadata> objects) {
    return objects.stream().map(Cache::metaNamespaceKeyFunc).collect(joining(" "));
  }

  private static final class Events implements ResourceEventHandler<HasMetadata> {
    final BlockingQueue<String> seen = new LinkedBlockingQueue<>();
    volatile HasMetadata lastAdded;

    String next() throws InterruptedException {
      return seen.poll(PATIENCE.toSeconds(), TimeUnit.SECONDS);
    }

    @Override
    public void onAdd(HasMetadata added) {
      lastAdded = added;
      seen.add("add " + describe(added));
    }

    @Override
    public void onUpdate(HasMetadata before, HasMetadata after) {
      seen.add("update " + describe(before) + " -> " + describe(after));
    }

    @Override
    public void onDelete(HasMetadata deleted, boolean finalStateUnknown) {
      seen.add("delete " + describe(deleted));
    }

    private static String describe(HasMetadata object) {
      return object.getMetadata().getName() + " " + object.getMetadata().getLabels();
    }
  }
}
