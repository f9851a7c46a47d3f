package io.nodekeel.examples.spring;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.micrometer.core.instrument.MeterRegistry;
import io.nodekeel.api.config.Settings;
import io.nodekeel.kubernetes.KubernetesAutoscaler;
import java.util.Map;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;

/** The autoscaler as a bean. Spring closes it before the client and the registry that it uses. */
@SpringBootApplication(proxyBeanMethods = false)
public class Application {
  public static void main(String[] args) {
    SpringApplication.run(Application.class, args);
  }

  @Bean
  KubernetesClient kubernetesClient() {
    return new KubernetesClientBuilder().build();
  }

  /** Its settings are Spring's properties under {@code nodekeel}. */
  @Bean
  KubernetesAutoscaler autoscaler(
      KubernetesClient client, MeterRegistry meters, Environment environment) {
    Map<String, String> properties =
        Binder.get(environment)
            .bindOrCreate("nodekeel", Bindable.mapOf(String.class, String.class));
    return KubernetesAutoscaler.builder(client)
        .settings(Settings.of(properties))
        .meters(meters)
        .start();
  }

  @Bean
  HealthIndicator nodekeelHealthIndicator(KubernetesAutoscaler autoscaler) {
    return () -> {
      var health = autoscaler.health();
      return (health.isReady() ? Health.up() : Health.down())
          .withDetail("leading", health.isLeading())
          .withDetail("problems", health.problems())
          .build();
    };
  }
}
