package io.nodekeel.testkit.controlplane;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import org.junit.jupiter.api.Test;

@RequiresControlPlane
class ControlPlaneLifecycleTest {

  @Test
  void closeLeavesNoProcessAndNoFile() {
    ControlPlane plane = ControlPlane.builder().start();
    try (plane) {
      assertThat(ProcessHandle.current().children()).hasSize(2);
      assertThat(plane.kubeconfigFile()).hasContent(plane.kubeconfig());
      assertThatThrownBy(() -> plane.url(Component.SCHEDULER))
          .hasMessage("kube-scheduler is not part of this control plane");
    }
    plane.close();

    assertThat(ProcessHandle.current().children()).isEmpty();
    assertThat(plane.kubeconfigFile().getParent()).doesNotExist();
    assertThatThrownBy(plane::startApiServer).hasMessage("the control plane is closed");
  }

  @Test
  void aComponentThatExitsIsReportedWithItsLog() {
    var builder = ControlPlane.builder().withFlags(Component.API_SERVER, "--no-such-flag");

    assertThatThrownBy(builder::start)
        .isInstanceOf(ControlPlaneException.class)
        .hasMessageStartingWith("kube-apiserver exited with status 1")
        .hasMessageContaining("unknown flag: --no-such-flag");
    assertThat(ProcessHandle.current().children()).isEmpty();
  }

  @Test
  void aComponentThatIsLateIsKilled() {
    var builder = ControlPlane.builder().withStartTimeout(Duration.ofMillis(1));

    assertThatThrownBy(builder::start).hasMessageContaining("was not ready after 1 ms");
    assertThat(ProcessHandle.current().children()).isEmpty();
  }
}
