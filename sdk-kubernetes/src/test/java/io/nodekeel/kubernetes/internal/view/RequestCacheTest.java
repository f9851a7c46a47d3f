package io.nodekeel.kubernetes.internal.view;

import static io.nodekeel.kubernetes.fixtures.Manifests.UNSCHEDULABLE;
import static io.nodekeel.kubernetes.fixtures.Manifests.labelled;
import static io.nodekeel.kubernetes.fixtures.Manifests.object;
import static io.nodekeel.kubernetes.fixtures.Manifests.pod;
import static io.nodekeel.kubernetes.fixtures.Manifests.with;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableList;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Version;
import io.nodekeel.api.cluster.CapacityRequest;
import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.kubernetes.fixtures.Scene;
import io.nodekeel.kubernetes.internal.kind.Kind;
import io.nodekeel.kubernetes.internal.kind.KindParser;
import io.nodekeel.kubernetes.internal.kind.Lister;
import io.nodekeel.kubernetes.internal.kind.ObjectInfo;
import io.nodekeel.kubernetes.internal.kind.ParseContext;
import io.nodekeel.kubernetes.internal.objects.GangAnnotations;
import io.nodekeel.kubernetes.internal.objects.GroupMembership;
import io.nodekeel.kubernetes.internal.objects.PodInfo;
import io.nodekeel.kubernetes.internal.objects.PodTemplateInfo;
import io.nodekeel.kubernetes.internal.source.GangSource;
import io.nodekeel.kubernetes.internal.source.PodGroupState;
import io.nodekeel.kubernetes.internal.source.RequestSource;
import io.nodekeel.kubernetes.internal.source.RequestState;
import io.nodekeel.kubernetes.internal.translate.ViewMode;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A made-up source of requests is translated, refreshed and bounded by the view. */
class RequestCacheTest {
  private static final String TEMPLATE =
      "spec: {template: {metadata: {labels: {app: a}}, spec: {containers: [{name: c, resources: {limits: {nvidia.com/gpu: '8'}}}]}}}";

  private final Scene scene =
      new Scene(
          ViewMode.AUTOSCALER, new GangSource.Factory(ImmutableList.of(), unused -> new Orders()));

  @Test
  void standInsAreReadAsPodsAndKeepTheirIds() {
    scene.put(order("a", 2));
    CapacityRequest request = scene.state().capacityRequests().get(0);

    assertThat(request.pods().stream().map(Pod::id))
        .containsExactly("order/default/a#default-0", "order/default/a#default-1");
    assertThat(request.pods()).allMatch(pod -> pod.shape().gpus().devices() == 8);
    assertThat(scene.put(order("b", 1)).state().capacityRequests()).hasSize(2).startsWith(request);
    assertThat(scene.delete(order("a", 2)).delete(order("b", 1)).state().capacityRequests())
        .isEmpty();
  }

  @Test
  void aRequestFollowsWhatItLookedUp() {
    scene.put(order("a", 1), order("b", 1, "spec: {template: {spec: {priorityClassName: high}}}"));
    assertThat(ids()).containsExactly("order/default/a", "order/default/b");

    scene.put(object("scheduling.k8s.io/v1", "PriorityClass", "high", "value: 9"));
    assertThat(ids()).containsExactly("order/default/b", "order/default/a");

    scene.view.setUnreadable(Orders.KIND, "they are forbidden");
    assertThat(first().hindrance()).contains("it depends on orders, and they are forbidden");
  }

  @Test
  void standInsAndPodsSeeEachOthersAntiAffinity() {
    String avoids =
        "spec: {affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: %s}}}]}}}";
    scene.put(pod("p", UNSCHEDULABLE, labelled("app: p")));
    assertThat(scene.pod("p").shape().tags()).isEmpty();

    scene.put(order("a", 1, "spec: {template: {" + avoids.formatted("p") + "}}"));
    assertThat(scene.pod("p").shape().tags()).hasSize(1);
    assertThat(first().shape().tags()).isEmpty();

    scene.put(pod("q", UNSCHEDULABLE, avoids.formatted("a")));
    assertThat(first().shape().tags()).hasSize(1);

    scene.delete(order("a", 1));
    assertThat(scene.pod("p").shape().tags()).isEmpty();
  }

  @Test
  void countsAreBounded() {
    scene.put(order("a", Integer.MAX_VALUE));
    assertThat(first().hindrance()).contains("it asks for 2147483647 pods, and the most is 16384");

    for (int i = 0; i < 7; i++) {
      scene.put(order("b" + i, 16_000));
    }
    assertThat(scene.state().capacityRequests().get(7).pods())
        .singleElement()
        .matches(pod -> pod.hindrance().orElseThrow().endsWith("over 100000 pods"));
  }

  private Stream<String> ids() {
    return scene.state().capacityRequests().stream().map(CapacityRequest::id);
  }

  private Pod first() {
    return scene.state().capacityRequests().get(0).pods().get(0);
  }

  private static HasMetadata order(String name, int count, String... pieces) {
    return with(
        object(
            "example.com/v1",
            "Order",
            name,
            "metadata: {namespace: default}",
            TEMPLATE,
            "spec: {count: " + count + "}"),
        pieces);
  }

  @Group("example.com")
  @Version("v1")
  @SuppressWarnings("serial") // It is never serialized by Java.
  static final class Order extends CustomResource<OrderSpec, Void> implements Namespaced {}

  record OrderSpec(int count, PodTemplateSpec template) {}

  private record OrderInfo(int count, PodTemplateInfo template) implements ObjectInfo {}

  private static final class Orders implements GangSource, RequestSource {
    static final Kind<OrderInfo> KIND = Kind.optional(Order.class, "Orders are held");

    @Override
    public String name() {
      return "orders";
    }

    @Override
    public boolean claims(PodSpec spec, ParseContext pod) {
      return false;
    }

    @Override
    public GroupMembership membershipOf(
        io.fabric8.kubernetes.api.model.Pod pod,
        GangAnnotations annotations,
        ParseContext context) {
      throw new AssertionError("no pod is claimed");
    }

    @Override
    public PodGroupState resolve(String group, List<PodInfo> members, Lister lister) {
      throw new AssertionError("no pod is claimed");
    }

    @Override
    public Kind<?> requestKind() {
      return KIND;
    }

    @Override
    public List<KindParser<?>> requestParsers(RequestSource.TemplateParser templates) {
      return List.of(
          KindParser.of(
              KIND,
              Order.class,
              (order, context) ->
                  new OrderInfo(
                      order.getSpec().count(),
                      templates.parse(order.getSpec().template(), context))));
    }

    @Override
    public Optional<RequestState> request(String key, Lister lister, Instant now) {
      OrderInfo order = lister.find(KIND, key).orElseThrow();
      return Optional.of(
          RequestState.provision(
              RequestState.idOf(KIND, key),
              Instant.EPOCH,
              List.of(
                  new RequestState.StandIns(Gang.DEFAULT_POD_SET, order.template(), order.count())),
              PodGroupState.builder().build()));
    }
  }
}
