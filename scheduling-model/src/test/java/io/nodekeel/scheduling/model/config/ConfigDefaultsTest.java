package io.nodekeel.scheduling.model.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import io.nodekeel.scheduling.Fixtures;
import io.nodekeel.scheduling.SharedData;
import io.nodekeel.scheduling.Trees;
import io.nodekeel.scheduling.client.KaiCrds;
import io.nodekeel.scheduling.internal.Json;
import io.nodekeel.scheduling.model.PluginConfig;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConfigDefaultsTest {
  private static final Map<String, String> ENVIRONMENT =
      Map.of("MS_REPOSITORY", "registry.example/kai", "MS_TAG", "v1");

  @Test
  void anEmptySpecGetsEveryDefault() {
    String vpa = "vpa: {enabled: false, updatePolicy: {updateMode: InPlaceOrRecreate}}";
    String webhook = "webhook: {name: webhook, port: 443, targetPort: 9443}";
    String expected =
        """
        namespace: kai-scheduler
        global:
          schedulerName: kai-scheduler
          queueLabelKey: kai.scheduler/queue
          nodePoolLabelKey: kai.scheduler/node-pool
          openshift: false
          jsonLog: false
          requireDefaultPodAntiAffinityTerm: false
          securityContext: {runAsNonRoot: true, runAsUser: 10000, allowPrivilegeEscalation: false, capabilities: {drop: [all]}}
          VPA
        scheduler:
          service: %s
          replicas: 1
          VPA
          GOGC: 400
          schedulerService: {type: ClusterIP, port: 8080, targetPort: 8080}
        binder:
          service: %s
          replicas: 1
          VPA
          probePort: 8081
          metricsPort: 8080
          plugins:
            volumebinding: {enabled: true, priority: 300, arguments: {bindTimeoutSeconds: "120"}}
            dynamicresources: {enabled: true, priority: 200, arguments: {bindTimeoutSeconds: "120"}}
            gpusharing: {enabled: true, priority: 100}
            hamicore: {enabled: false, priority: 50}
          resourceReservation:
            image: %s
            namespace: kai-resource-reservation
            serviceAccountName: kai-resource-reservation
            appLabel: kai-resource-reservation
        admission:
          service: %s
          replicas: 1
          VPA
          webhook: {port: 443, targetPort: 9443, probePort: 8081, metricsPort: 8080}
          gpuSharing: false
          queueLabelSelector: false
          blockNvidiaVisibleDevices: false
          validatingWebhookConfigurationName: validating-kai-admission
          mutatingWebhookConfigurationName: mutating-kai-admission
          gpuFractionRuntimeClassName: nvidia
        queueController:
          service: %s
          replicas: 1
          VPA
          controllerService: {WEBHOOK, metrics: {name: metrics, port: 8080, targetPort: 8080}}
          webhooks: {enableValidation: true, webhookConfigurationNamePrefix: kai-queue-validation-}
        podGroupController:
          service: %s
          replicas: 1
          VPA
          controllerService: {WEBHOOK}
          webhooks: {enableValidation: true, webhookConfigurationNamePrefix: kai-podgroup-validation-}
        podGrouper:
          service: %s
          replicas: 1
          VPA
          args: {genericKartaFallback: true}
        nodeScaleAdjuster:
          service: %s
          VPA
          args: {scalingPodImage: %s, nodeScaleNamespace: kai-scale-adjust, nodeScaleServiceAccount: kai-scale-adjust}
        numaPlacementExporter:
          service: %s
          nodeSelector: {feature.node.kubernetes.io/memory-numa: "true"}
        prometheus:
          enabled: false
          instanceName: prometheus
          retentionPeriod: 2w
          sampleInterval: 1m
          storageClassName: standard
          accountingLabelKey: kai.scheduler/accounting
          accountingLabelValue: "true"
          serviceMonitor:
            enabled: true
            interval: 30s
            scrapeTimeout: 10s
            bearerTokenFile: /var/run/secrets/kubernetes.io/serviceaccount/token
          externalPrometheusHealthProbe: {interval: 30, timeout: 10, maxRetries: 5}
        """
            .formatted(
                service("scheduler", "250m", "512Mi", "700m", "512Mi"),
                service("binder", "50m", "200Mi", "100m", "200Mi"),
                image("resource-reservation"),
                service("admission"),
                service("queuecontroller"),
                service("podgroupcontroller"),
                service("podgrouper"),
                service("nodescaleadjuster"),
                image("scalingpod"),
                service("numa-placement-exporter").replace("enabled: true,", ""))
            .replace("VPA", vpa)
            .replace("WEBHOOK", webhook);

    assertThat(Trees.leaves(defaulted("{}")))
        .isEqualTo(Trees.leaves(SharedData.parse(expected).get(0)));
  }

  @Test
  void whatIsSetStaysAndASecondPassChangesNothing() {
    ConfigSpec full =
        Json.convert(Trees.fullObject(KaiCrds.of(KaiConfig.class), "full"), KaiConfig.class)
            .getSpec();
    Map<String, String> before = Trees.leaves(full);

    ConfigSpec defaulted = full.withDefaults(ENVIRONMENT);

    assertThat(Trees.leaves(full)).isEqualTo(before);
    before.remove(".global.imagesPullSecret");
    assertThat(Trees.leaves(defaulted)).containsAllEntriesOf(before);
    assertThat(defaulted.withDefaults(Map.of())).isEqualTo(defaulted);
  }

  @Test
  void resourcesAreFilledKeyByKey() {
    var resources =
        defaulted("scheduler: {service: {resources: {requests: {cpu: 2}}}}")
            .getScheduler()
            .getService()
            .getResources();

    assertThat(resources.getRequests()).isEqualTo(Fixtures.resources("cpu=2 memory=512Mi"));
    assertThat(resources.getLimits()).isEqualTo(Fixtures.resources("cpu=700m memory=512Mi"));
  }

  @Test
  void componentsInheritGlobalReplicasAndVpa() {
    ConfigSpec spec =
        defaulted(
            "{global: {replicaCount: 3, vpa: {enabled: true}}, binder: {replicas: 0, vpa: {}}, scheduler: {vpa: {}}}");

    assertThat(spec.getAdmission().getReplicas()).isEqualTo(3);
    assertThat(spec.getAdmission().getVpa().getEnabled()).isTrue();
    assertThat(spec.getBinder().getReplicas()).isZero();
    assertThat(spec.getBinder().getVpa().getEnabled()).isNull();
    assertThat(spec.getScheduler().getVpa().getEnabled()).isFalse();
  }

  @ParameterizedTest
  @CsvSource({"a, a b", "c, a b c", "'', a b"})
  void theDeprecatedPullSecretMovesWithoutDuplicates(String secret, String expected) {
    GlobalConfig global =
        defaulted(
                "global: {imagesPullSecret: '" + secret + "', additionalImagePullSecrets: [a, b]}")
            .getGlobal();

    assertThat(String.join(" ", global.getAdditionalImagePullSecrets())).isEqualTo(expected);
    assertThat(global.getImagesPullSecret()).isNull();
  }

  @Test
  void openShiftGetsNoSecurityContext() {
    assertThat(defaulted("{}").getGlobal().effectiveSecurityContext()).isPresent();
    assertThat(defaulted("global: {openshift: true}").getGlobal().effectiveSecurityContext())
        .isEmpty();
  }

  @Test
  void theDeprecatedRuntimeClassSuppressesTheDefault() {
    assertThat(
            defaulted("admission: {gpuPodRuntimeClassName: ''}")
                .getAdmission()
                .getGpuFractionRuntimeClassName())
        .isNull();
  }

  @Test
  void binderPluginsFollowTheBindersSettingsAndTheUsersEntries() {
    var plugins =
        defaulted(
                """
        binder:
          cdiEnabled: false
          volumeBindingTimeoutSeconds: 30
          plugins: {dynamicresources: {priority: 400, arguments: {}}, mine: {}}
        """)
            .getBinder()
            .getPlugins();

    assertThat(plugins.get("gpusharing").getArguments())
        .containsExactly(entry("cdiEnabled", "false"));
    assertThat(plugins.get("volumebinding").getArguments())
        .containsExactly(entry("bindTimeoutSeconds", "30"));
    assertThat(plugins.get("dynamicresources"))
        .isEqualTo(
            Fixtures.yaml("{enabled: true, priority: 400, arguments: {}}", PluginConfig.class));
    assertThat(plugins.get("mine")).isEqualTo(PluginConfig.builder().setEnabled(true).build());
  }

  @Test
  void anImageKnowsItsReference() {
    assertThat(defaulted("{}").getBinder().getService().getImage().url())
        .isEqualTo("registry.example/kai/binder:v1");
  }

  private static ConfigSpec defaulted(String yaml) {
    return Fixtures.yaml(yaml, ConfigSpec.class).withDefaults(ENVIRONMENT);
  }

  private static String service(String name) {
    return service(name, "50m", "256Mi", "100m", "512Mi");
  }

  private static String service(
      String name, String cpu, String memory, String maxCpu, String maxMemory) {
    return "{enabled: true, image: "
        + image(name)
        + ", k8sClientConfig: {qps: 20, burst: 100},"
        + " podDisruptionBudget: {enabled: false, maxUnavailable: 1},"
        + " resources: {requests: {cpu: %s, memory: %s}, limits: {cpu: %s, memory: %s}}}"
            .formatted(cpu, memory, maxCpu, maxMemory);
  }

  private static String image(String name) {
    return "{repository: registry.example/kai, name: "
        + name
        + ", tag: v1, pullPolicy: IfNotPresent}";
  }
}
