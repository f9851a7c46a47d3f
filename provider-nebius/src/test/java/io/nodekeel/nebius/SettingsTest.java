package io.nodekeel.nebius;

import static io.nodekeel.nebius.Rig.errorOf;
import static io.nodekeel.nebius.Rig.h100;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nodekeel.api.config.ConfigException;
import io.nodekeel.api.config.Setting;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.CloudProviderFactory;
import io.nodekeel.api.provider.ProviderCatalog;
import io.nodekeel.nebius.emulator.CallFault;
import io.nodekeel.nebius.emulator.Method;
import io.nodekeel.nebius.emulator.NebiusEmulator;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettingsTest {
  @AutoClose private final Rig rig = new Rig();

  @Test
  void isFoundByNameAndCreatedWithoutACall() {
    CloudProviderFactory factory =
        ProviderCatalog.discover(getClass().getClassLoader()).factory("nebius");

    rig.connect();

    assertThat(factory.settings())
        .filteredOn(Setting::isSecret)
        .extracting(Setting::key)
        .containsExactly("iam-token");
    assertThat(rig.nebius.takeCalls()).isEmpty();
  }

  @Test
  void readsTheEnvironment() throws CloudException {
    rig.manage(h100("train"));
    rig.environment.put("NEBIUS_IAM_TOKEN", rig.settings.remove("provider.iam-token") + "\n");
    rig.environment.put("NEBIUS_CLUSTER_ID", rig.settings.remove("provider.cluster-id"));
    rig.environment.put("NEBIUS_PARENT_ID", rig.settings.remove("provider.parent-id"));

    assertThat(rig.connect().nodeGroups()).hasSize(1);
  }

  @Test
  void aSettingBeatsTheEnvironment() throws CloudException {
    rig.manage(h100("train"));
    rig.environment.putAll(
        Map.of("NEBIUS_IAM_TOKEN", "stale", "NEBIUS_CLUSTER_ID", "mk8scluster-other"));

    assertThat(rig.connect().nodeGroups()).hasSize(1);
  }

  @Test
  void namesTheVariableThatIsWrong() {
    rig.unset("cluster-id");
    rig.environment.put("NEBIUS_CLUSTER_ID", "my-cluster");

    assertRefused("environment variable NEBIUS_CLUSTER_ID", "starts with mk8scluster-");
  }

  @ParameterizedTest
  @CsvSource({
    "cluster-id, 'provider.cluster-id'' is required'",
    "iam-token, credentials are required",
    "endpoints.calculator, 'provider.plaintext'' needs ''provider.endpoints.calculator'"
  })
  void namesWhatIsMissing(String key, String message) {
    rig.unset(key);

    assertRefused(message);
  }

  @ParameterizedTest
  @CsvSource({
    "groups.train.max-size, 101, from 0 to 100",
    "groups.train.price-per-hour, '3,500', such as 3.50",
    "groups.train.maxsize, 3, provider.groups.train.max-size",
    "endpoints.mk8s, https://127.0.0.1:1, without a scheme",
    "prices, cheap, 'list, contract or none'",
    "iam-token, Bearer abcdef, the token alone",
    "token-file, token, give one kind of credentials"
  })
  void explainsABadValue(String key, String value, String message) {
    rig.set(key, value);

    assertThatThrownBy(rig::connect)
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining(message)
        .hasMessageNotContaining("abcdef");
  }

  @Test
  void asksTheClusterForItsProject() throws CloudException {
    String id = rig.manage(h100("train").fixedCount(2));
    rig.unset("parent-id");

    assertThat(rig.connect(id).refresh().instances()).hasSize(2);
  }

  @Test
  void refusesAProjectThatIsNotTheClusters() {
    rig.set("parent-id", "project-other");

    assertThat(errorOf(rig.connect()::nodeGroups).message())
        .contains("is in " + NebiusEmulator.PROJECT_ID + ", not in project-other");
  }

  @Test
  void aGivenProjectNeedsNoPermissionOnTheCluster() throws CloudException {
    String id = rig.manage(h100("train").fixedCount(2));
    rig.nebius.inject(CallFault.DENIED, 9, Method.GET_CLUSTER);

    assertThat(rig.connect(id).refresh().instances()).hasSize(2);
  }

  private void assertRefused(String... parts) {
    assertThatThrownBy(rig::connect)
        .isInstanceOf(ConfigException.class)
        .hasMessageContainingAll(parts);
  }
}
