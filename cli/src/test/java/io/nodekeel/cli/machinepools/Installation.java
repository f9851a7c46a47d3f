package io.nodekeel.cli.machinepools;

import static io.nodekeel.cli.SharedCluster.CLIENT;
import static io.nodekeel.cli.SharedCluster.PLANE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.MoreCollectors;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.ServiceBuilder;
import io.fabric8.kubernetes.api.model.admissionregistration.v1.ValidatingWebhookConfiguration;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.client.dsl.FieldValidateable;
import io.nodekeel.cli.Run;
import io.nodekeel.cli.SharedCluster;
import io.nodekeel.cli.webhook.TestCertificate;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;

/**
 * The shipped manifests on the shared control plane. There is no kubelet, Service proxy or
 * cert-manager, so this class plays their parts, and Cluster API's kinds have no schema.
 */
final class Installation {
  private static final Path MANIFESTS =
      Path.of(System.getProperty("nodekeel.root"), "deploy", "machine-pools");
  private static final ImmutableList<String> WEBHOOKS =
      ImmutableList.of("webhook-pools.yaml", "webhook-kai.yaml");

  private Installation() {}

  static void install() throws IOException {
    SharedCluster.create(Run.of("run-machine-pools", "--print-crd").succeeded());
    addKind("cluster.x-k8s.io", "v1beta2", "Cluster");
    addKind("cluster.x-k8s.io", "v1beta2", "MachinePool");
    addKind("infrastructure.cluster.x-k8s.io", "v1beta1", "GCPCluster");
    read("rbac.yaml").forEach(Installation::apply);
    for (HasMetadata object : read("deployment.yaml")) {
      if (object instanceof Service service) {
        CLIENT
            .resource(service)
            .dryRun()
            .fieldValidation(FieldValidateable.Validation.STRICT)
            .create();
        // The API server then dials loopback, and still expects the Service's name in the
        // certificate.
        apply(
            new ServiceBuilder(service)
                .withNewSpec()
                .withType("ExternalName")
                .withExternalName("127.0.0.1")
                .endSpec()
                .build());
      } else {
        apply(object);
      }
    }
  }

  static List<HasMetadata> read(String file) throws IOException {
    return CLIENT.resourceList(Files.readString(MANIFESTS.resolve(file))).items();
  }

  /** The object of this kind that is named after the controller. */
  static <T> T find(String file, String kind, Class<T> type) throws IOException {
    return read(file).stream()
        .filter(
            object ->
                object.getKind().equals(kind)
                    && object.getMetadata().getName().equals("nodekeel-machinepool"))
        .map(type::cast)
        .collect(MoreCollectors.onlyElement());
  }

  static PodSpec pod() throws IOException {
    return find("deployment.yaml", "Deployment", Deployment.class)
        .getSpec()
        .getTemplate()
        .getSpec();
  }

  /**
   * Has the API server call the webhook on this port of loopback, and trust only this certificate.
   */
  static void routeWebhooks(int port, TestCertificate trusted) throws Exception {
    for (String file : WEBHOOKS) {
      var configuration = (ValidatingWebhookConfiguration) read(file).get(0);
      for (var webhook : configuration.getWebhooks()) {
        webhook.setTimeoutSeconds(30);
        webhook.getClientConfig().getService().setPort(port);
        webhook
            .getClientConfig()
            .setCaBundle(
                Base64.getEncoder().encodeToString(trusted.certificatePem().getBytes(UTF_8)));
      }
      apply(configuration);
    }
  }

  static void removeWebhooks() throws IOException {
    for (String file : WEBHOOKS) {
      CLIENT.resourceList(read(file)).delete();
    }
  }

  /** What a pod of the Deployment would have. */
  static String kubeconfig() throws IOException {
    String token =
        CLIENT
            .serviceAccounts()
            .inNamespace("nodekeel")
            .withName(pod().getServiceAccountName())
            .tokenRequest()
            .getStatus()
            .getToken();
    return PLANE.kubeconfigWithToken(token).replace("namespace: default", "namespace: nodekeel");
  }

  static void apply(HasMetadata object) {
    CLIENT
        .resource(object)
        .fieldValidation(FieldValidateable.Validation.STRICT)
        .forceConflicts()
        .serverSideApply();
  }

  private static void addKind(String group, String version, String kind) {
    SharedCluster.create(
        """
        apiVersion: apiextensions.k8s.io/v1
        kind: CustomResourceDefinition
        metadata: {name: %4$ss.%1$s}
        spec:
          group: %1$s
          scope: Namespaced
          names: {kind: %3$s, plural: %4$ss}
          versions:
          - {name: %2$s, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
        """
            .formatted(group, version, kind, Ascii.toLowerCase(kind)));
    await()
        .atMost(Duration.ofMinutes(1))
        .ignoreExceptions()
        .until(() -> CLIENT.supports(group + "/" + version, kind));
  }
}
