package io.nodekeel.scheduling.model.config;

import static com.google.common.base.Strings.emptyToNull;
import static com.google.common.base.Strings.nullToEmpty;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.CapabilitiesBuilder;
import io.fabric8.kubernetes.api.model.SecurityContext;
import io.nodekeel.scheduling.constants.BinderPlugins;
import io.nodekeel.scheduling.constants.KaiDefaults;
import io.nodekeel.scheduling.constants.KaiLabels;
import io.nodekeel.scheduling.model.PluginConfig;
import io.nodekeel.scheduling.model.PrometheusDuration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The defaulting of a Config: one method for each part, which creates it if it is missing. */
final class ConfigDefaults {
  private static final int WEBHOOK_PORT = 443;
  private static final int WEBHOOK_TARGET_PORT = 9443;
  private static final int METRICS_PORT = 8080;
  private static final int PROBE_PORT = 8081;
  private static final int BIND_TIMEOUT_SECONDS = 120;

  private final ServiceDefaults services;
  private final int replicas;
  private final VpaSpec globalVpa;

  private ConfigDefaults(GlobalConfig global, Map<String, String> environment) {
    services = new ServiceDefaults(environment);
    replicas = requireNonNullElse(global.getReplicaCount(), 1);
    globalVpa = requireNonNull(global.getVpa());
  }

  static ConfigSpec apply(ConfigSpec spec, Map<String, String> environment) {
    GlobalConfig global = global(spec.getGlobal());
    ConfigDefaults defaults = new ConfigDefaults(global, environment);
    return spec.toBuilder()
        .setNamespace(requireNonNullElse(emptyToNull(spec.getNamespace()), KaiDefaults.NAMESPACE))
        .setGlobal(global)
        .setScheduler(defaults.scheduler(spec.getScheduler()))
        .setBinder(defaults.binder(spec.getBinder()))
        .setAdmission(defaults.admission(spec.getAdmission()))
        .setPodGrouper(defaults.podGrouper(spec.getPodGrouper()))
        .setPodGroupController(defaults.podGroupController(spec.getPodGroupController()))
        .setQueueController(defaults.queueController(spec.getQueueController()))
        .setNodeScaleAdjuster(defaults.nodeScaleAdjuster(spec.getNodeScaleAdjuster()))
        .setNumaPlacementExporter(defaults.numaPlacementExporter(spec.getNumaPlacementExporter()))
        .setPrometheus(prometheus(spec.getPrometheus()))
        .build();
  }

  private static GlobalConfig global(@Nullable GlobalConfig stated) {
    GlobalConfig it = requireNonNullElse(stated, GlobalConfig.builder().build());
    List<String> pullSecrets = new ArrayList<>(it.getAdditionalImagePullSecrets());
    String deprecatedSecret = nullToEmpty(it.getImagesPullSecret());
    if (!deprecatedSecret.isEmpty() && !pullSecrets.contains(deprecatedSecret)) {
      pullSecrets.add(deprecatedSecret);
    }
    return it.toBuilder()
        .setSchedulerName(requireNonNullElse(it.getSchedulerName(), KaiDefaults.SCHEDULER_NAME))
        .setQueueLabelKey(requireNonNullElse(it.getQueueLabelKey(), KaiLabels.QUEUE))
        .setNodePoolLabelKey(requireNonNullElse(it.getNodePoolLabelKey(), KaiLabels.NODE_POOL))
        .setOpenshift(requireNonNullElse(it.getOpenshift(), false))
        .setJsonLog(requireNonNullElse(it.getJsonLog(), false))
        .setRequireDefaultPodAntiAffinityTerm(
            requireNonNullElse(it.getRequireDefaultPodAntiAffinityTerm(), false))
        .setSecurityContext(securityContext(it.getSecurityContext()))
        .setImagesPullSecret(null)
        .setAdditionalImagePullSecrets(pullSecrets)
        .setVpa(ServiceDefaults.vpa(it.getVpa()))
        .build();
  }

  private static SecurityContext securityContext(@Nullable SecurityContext stated) {
    SecurityContext it = requireNonNullElse(stated, new SecurityContext());
    CapabilitiesBuilder capabilities = new CapabilitiesBuilder(it.getCapabilities());
    if (!capabilities.hasDrop()) {
      capabilities.addToDrop("all");
    }
    return it.toBuilder()
        .withRunAsNonRoot(requireNonNullElse(it.getRunAsNonRoot(), true))
        .withRunAsUser(requireNonNullElse(it.getRunAsUser(), 10_000L))
        .withAllowPrivilegeEscalation(requireNonNullElse(it.getAllowPrivilegeEscalation(), false))
        .withCapabilities(capabilities.build())
        .build();
  }

  private SchedulerConfig scheduler(@Nullable SchedulerConfig stated) {
    SchedulerConfig it = requireNonNullElse(stated, SchedulerConfig.builder().build());
    return it.toBuilder()
        .setService(services.apply(it.getService(), "scheduler", ServiceDefaults.Size.SCHEDULER))
        .setReplicas(requireNonNullElse(it.getReplicas(), replicas))
        .setVpa(ServiceDefaults.vpa(requireNonNullElse(it.getVpa(), globalVpa)))
        .setGoGc(requireNonNullElse(it.getGoGc(), 400))
        .setSchedulerService(schedulerService(it.getSchedulerService()))
        .build();
  }

  private static SchedulerService schedulerService(@Nullable SchedulerService stated) {
    SchedulerService it = requireNonNullElse(stated, SchedulerService.builder().build());
    return it.toBuilder()
        .setType(requireNonNullElse(it.getType(), "ClusterIP"))
        .setPort(requireNonNullElse(it.getPort(), METRICS_PORT))
        .setTargetPort(requireNonNullElse(it.getTargetPort(), METRICS_PORT))
        .build();
  }

  private BinderConfig binder(@Nullable BinderConfig stated) {
    BinderConfig it = requireNonNullElse(stated, BinderConfig.builder().build());
    return it.toBuilder()
        .setService(services.apply(it.getService(), "binder", ServiceDefaults.Size.BINDER))
        .setReplicas(requireNonNullElse(it.getReplicas(), replicas))
        .setVpa(requireNonNullElse(it.getVpa(), globalVpa))
        .setResourceReservation(reservation(it.getResourceReservation()))
        .setProbePort(requireNonNullElse(it.getProbePort(), PROBE_PORT))
        .setMetricsPort(requireNonNullElse(it.getMetricsPort(), METRICS_PORT))
        .setPlugins(binderPlugins(it))
        .build();
  }

  private static Map<String, PluginConfig> binderPlugins(BinderConfig binder) {
    int seconds = requireNonNullElse(binder.getVolumeBindingTimeoutSeconds(), BIND_TIMEOUT_SECONDS);
    Map<String, String> timeout =
        Map.of(BinderPlugins.BIND_TIMEOUT_SECONDS, Integer.toString(seconds));
    Boolean cdi = binder.getCdiEnabled();
    Map<String, PluginConfig> plugins = new LinkedHashMap<>();
    plugins.put(BinderPlugins.VOLUME_BINDING, plugin(true, 300, timeout));
    plugins.put(BinderPlugins.DYNAMIC_RESOURCES, plugin(true, 200, timeout));
    plugins.put(
        BinderPlugins.GPU_SHARING,
        plugin(true, 100, cdi == null ? null : Map.of(BinderPlugins.CDI_ENABLED, cdi.toString())));
    plugins.put(BinderPlugins.HAMI_CORE, plugin(false, 50, null));
    PluginConfig other = PluginConfig.builder().setEnabled(true).build();
    binder
        .getPlugins()
        .forEach(
            (name, stated) -> plugins.put(name, stated.orElse(plugins.getOrDefault(name, other))));
    return plugins;
  }

  private static PluginConfig plugin(
      boolean enabled, int priority, @Nullable Map<String, String> arguments) {
    return PluginConfig.builder()
        .setEnabled(enabled)
        .setPriority(priority)
        .setArguments(arguments)
        .build();
  }

  private ResourceReservation reservation(@Nullable ResourceReservation stated) {
    ResourceReservation it = requireNonNullElse(stated, ResourceReservation.builder().build());
    return it.toBuilder()
        .setImage(services.image(it.getImage(), "resource-reservation"))
        .setNamespace(requireNonNullElse(it.getNamespace(), KaiDefaults.RESOURCE_RESERVATION))
        .setServiceAccountName(
            requireNonNullElse(it.getServiceAccountName(), KaiDefaults.RESOURCE_RESERVATION))
        .setAppLabel(requireNonNullElse(it.getAppLabel(), KaiDefaults.RESOURCE_RESERVATION))
        .build();
  }

  private AdmissionConfig admission(@Nullable AdmissionConfig stated) {
    AdmissionConfig it = requireNonNullElse(stated, AdmissionConfig.builder().build());
    String runtimeClass = it.getGpuFractionRuntimeClassName();
    if (runtimeClass == null && it.getGpuPodRuntimeClassName() == null) {
      runtimeClass = KaiDefaults.RUNTIME_CLASS;
    }
    return it.toBuilder()
        .setService(services.apply(it.getService(), "admission"))
        .setReplicas(requireNonNullElse(it.getReplicas(), replicas))
        .setVpa(requireNonNullElse(it.getVpa(), globalVpa))
        .setWebhook(admissionPorts(it.getWebhook()))
        .setGpuSharing(requireNonNullElse(it.getGpuSharing(), false))
        .setQueueLabelSelector(requireNonNullElse(it.getQueueLabelSelector(), false))
        .setBlockNvidiaVisibleDevices(requireNonNullElse(it.getBlockNvidiaVisibleDevices(), false))
        .setValidatingWebhookConfigurationName(
            requireNonNullElse(
                it.getValidatingWebhookConfigurationName(), "validating-kai-admission"))
        .setMutatingWebhookConfigurationName(
            requireNonNullElse(it.getMutatingWebhookConfigurationName(), "mutating-kai-admission"))
        .setGpuFractionRuntimeClassName(runtimeClass)
        .build();
  }

  private static AdmissionPorts admissionPorts(@Nullable AdmissionPorts stated) {
    AdmissionPorts it = requireNonNullElse(stated, AdmissionPorts.builder().build());
    return it.toBuilder()
        .setPort(requireNonNullElse(it.getPort(), WEBHOOK_PORT))
        .setTargetPort(requireNonNullElse(it.getTargetPort(), WEBHOOK_TARGET_PORT))
        .setProbePort(requireNonNullElse(it.getProbePort(), PROBE_PORT))
        .setMetricsPort(requireNonNullElse(it.getMetricsPort(), METRICS_PORT))
        .build();
  }

  private PodGrouperConfig podGrouper(@Nullable PodGrouperConfig stated) {
    PodGrouperConfig it = requireNonNullElse(stated, PodGrouperConfig.builder().build());
    return it.toBuilder()
        .setService(services.apply(it.getService(), "podgrouper"))
        .setReplicas(requireNonNullElse(it.getReplicas(), replicas))
        .setVpa(requireNonNullElse(it.getVpa(), globalVpa))
        .setArgs(podGrouperArgs(it.getArgs()))
        .setK8sClientConfig(
            requireNonNullElse(it.getK8sClientConfig(), ClientRateLimit.builder().build()))
        .build();
  }

  private static PodGrouperArgs podGrouperArgs(@Nullable PodGrouperArgs stated) {
    PodGrouperArgs it = requireNonNullElse(stated, PodGrouperArgs.builder().build());
    return it.toBuilder()
        .setGenericKartaFallback(requireNonNullElse(it.getGenericKartaFallback(), true))
        .build();
  }

  private PodGroupControllerConfig podGroupController(@Nullable PodGroupControllerConfig stated) {
    PodGroupControllerConfig it =
        requireNonNullElse(stated, PodGroupControllerConfig.builder().build());
    return it.toBuilder()
        .setService(services.apply(it.getService(), "podgroupcontroller"))
        .setReplicas(requireNonNullElse(it.getReplicas(), replicas))
        .setVpa(requireNonNullElse(it.getVpa(), globalVpa))
        .setControllerService(podGroupPorts(it.getControllerService()))
        .setWebhooks(webhooks(it.getWebhooks(), "kai-podgroup-validation-"))
        .build();
  }

  private static PodGroupControllerPorts podGroupPorts(@Nullable PodGroupControllerPorts stated) {
    PodGroupControllerPorts it =
        requireNonNullElse(stated, PodGroupControllerPorts.builder().build());
    return it.toBuilder()
        .setWebhook(port(it.getWebhook(), "webhook", WEBHOOK_PORT, WEBHOOK_TARGET_PORT))
        .build();
  }

  private QueueControllerConfig queueController(@Nullable QueueControllerConfig stated) {
    QueueControllerConfig it = requireNonNullElse(stated, QueueControllerConfig.builder().build());
    return it.toBuilder()
        .setService(services.apply(it.getService(), "queuecontroller"))
        .setReplicas(requireNonNullElse(it.getReplicas(), replicas))
        .setVpa(requireNonNullElse(it.getVpa(), globalVpa))
        .setControllerService(queuePorts(it.getControllerService()))
        .setWebhooks(webhooks(it.getWebhooks(), "kai-queue-validation-"))
        .build();
  }

  private static QueueControllerPorts queuePorts(@Nullable QueueControllerPorts stated) {
    QueueControllerPorts it = requireNonNullElse(stated, QueueControllerPorts.builder().build());
    return it.toBuilder()
        .setWebhook(port(it.getWebhook(), "webhook", WEBHOOK_PORT, WEBHOOK_TARGET_PORT))
        .setMetrics(port(it.getMetrics(), "metrics", METRICS_PORT, METRICS_PORT))
        .build();
  }

  private static PortMapping port(
      @Nullable PortMapping stated, String name, int port, int targetPort) {
    PortMapping it = requireNonNullElse(stated, PortMapping.builder().build());
    return it.toBuilder()
        .setName(requireNonNullElse(it.getName(), name))
        .setPort(requireNonNullElse(it.getPort(), port))
        .setTargetPort(requireNonNullElse(it.getTargetPort(), targetPort))
        .build();
  }

  private static ControllerWebhooks webhooks(@Nullable ControllerWebhooks stated, String prefix) {
    ControllerWebhooks it = requireNonNullElse(stated, ControllerWebhooks.builder().build());
    return it.toBuilder()
        .setEnableValidation(requireNonNullElse(it.getEnableValidation(), true))
        .setWebhookConfigurationNamePrefix(
            requireNonNullElse(it.getWebhookConfigurationNamePrefix(), prefix))
        .build();
  }

  private NodeScaleAdjusterConfig nodeScaleAdjuster(@Nullable NodeScaleAdjusterConfig stated) {
    NodeScaleAdjusterConfig it =
        requireNonNullElse(stated, NodeScaleAdjusterConfig.builder().build());
    return it.toBuilder()
        .setService(services.apply(it.getService(), "nodescaleadjuster"))
        .setVpa(requireNonNullElse(it.getVpa(), globalVpa))
        .setArgs(scalingPods(it.getArgs()))
        .build();
  }

  private NodeScaleAdjusterArgs scalingPods(@Nullable NodeScaleAdjusterArgs stated) {
    NodeScaleAdjusterArgs it = requireNonNullElse(stated, NodeScaleAdjusterArgs.builder().build());
    return it.toBuilder()
        .setScalingPodImage(services.image(it.getScalingPodImage(), "scalingpod"))
        .setNodeScaleNamespace(
            requireNonNullElse(it.getNodeScaleNamespace(), KaiDefaults.SCALE_ADJUST))
        .setNodeScaleServiceAccount(
            requireNonNullElse(it.getNodeScaleServiceAccount(), KaiDefaults.SCALE_ADJUST))
        .build();
  }

  private NumaPlacementExporterConfig numaPlacementExporter(
      @Nullable NumaPlacementExporterConfig stated) {
    NumaPlacementExporterConfig it =
        requireNonNullElse(stated, NumaPlacementExporterConfig.builder().build());
    ServiceConfig service = it.getService();
    // Unset is a third state here: the operator then decides.
    Boolean enabled = service == null ? null : service.getEnabled();
    return it.toBuilder()
        .setService(
            services.apply(service, "numa-placement-exporter").toBuilder()
                .setEnabled(enabled)
                .build())
        .setNodeSelector(
            it.getNodeSelector().isEmpty()
                ? Map.of("feature.node.kubernetes.io/memory-numa", "true")
                : it.getNodeSelector())
        .build();
  }

  private static PrometheusConfig prometheus(@Nullable PrometheusConfig stated) {
    PrometheusConfig it = requireNonNullElse(stated, PrometheusConfig.builder().build());
    return it.toBuilder()
        .setEnabled(requireNonNullElse(it.getEnabled(), false))
        .setInstanceName(requireNonNullElse(it.getInstanceName(), "prometheus"))
        .setRetentionPeriod(
            requireNonNullElse(it.getRetentionPeriod(), PrometheusDuration.parse("2w")))
        .setSampleInterval(
            requireNonNullElse(it.getSampleInterval(), PrometheusDuration.parse("1m")))
        .setStorageClassName(requireNonNullElse(it.getStorageClassName(), "standard"))
        .setServiceMonitor(monitor(it.getServiceMonitor()))
        .setExternalPrometheusHealthProbe(probe(it.getExternalPrometheusHealthProbe()))
        .setAccountingLabelKey(requireNonNullElse(it.getAccountingLabelKey(), KaiLabels.ACCOUNTING))
        .setAccountingLabelValue(
            requireNonNullElse(it.getAccountingLabelValue(), KaiLabels.ACCOUNTING_VALUE))
        .build();
  }

  private static ServiceMonitorConfig monitor(@Nullable ServiceMonitorConfig stated) {
    ServiceMonitorConfig it = requireNonNullElse(stated, ServiceMonitorConfig.builder().build());
    return it.toBuilder()
        .setEnabled(requireNonNullElse(it.getEnabled(), true))
        .setInterval(requireNonNullElse(it.getInterval(), PrometheusDuration.parse("30s")))
        .setScrapeTimeout(
            requireNonNullElse(it.getScrapeTimeout(), PrometheusDuration.parse("10s")))
        .setBearerTokenFile(
            requireNonNullElse(
                it.getBearerTokenFile(), "/var/run/secrets/kubernetes.io/serviceaccount/token"))
        .build();
  }

  private static HealthProbe probe(@Nullable HealthProbe stated) {
    HealthProbe it = requireNonNullElse(stated, HealthProbe.builder().build());
    return it.toBuilder()
        .setInterval(requireNonNullElse(it.getInterval(), 30))
        .setTimeout(requireNonNullElse(it.getTimeout(), 10))
        .setMaxRetries(requireNonNullElse(it.getMaxRetries(), 5))
        .build();
  }
}
