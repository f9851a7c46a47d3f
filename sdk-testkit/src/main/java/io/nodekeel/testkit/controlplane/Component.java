package io.nodekeel.testkit.controlplane;

/** A program of the control plane. Later releases may add constants. */
public enum Component {
  ETCD("etcd"),
  API_SERVER("kube-apiserver"),
  SCHEDULER("kube-scheduler"),
  CONTROLLER_MANAGER("kube-controller-manager");

  private final String binary;

  Component(String binary) {
    this.binary = binary;
  }

  /** The name of the executable. */
  public String binary() {
    return binary;
  }
}
