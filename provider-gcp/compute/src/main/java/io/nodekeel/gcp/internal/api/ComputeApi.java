package io.nodekeel.gcp.internal.api;

import static io.nodekeel.api.provider.CloudError.Kind.NOT_FOUND;

import com.google.api.client.http.GenericUrl;
import com.google.cloud.compute.v1.GetInstanceRequest;
import com.google.cloud.compute.v1.stub.HttpJsonInstancesStub;
import com.google.cloud.compute.v1.stub.InstancesStub;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The parts of Google Cloud that Nodekeel uses. It connects on the first call. Thread-safe. */
public final class ComputeApi implements AutoCloseable {
  private final Transport transport;
  private final Rest rest;
  private final Groups groups;
  private final Templates templates;
  private final ResizeRequests resizeRequests;
  private final Transport.Stub<InstancesStub> instances;

  /** The IDs of a Resource Manager tag, as {@code tagKeys/1} and {@code tagValues/2}. */
  public record TagIds(String key, String value) {}

  public ComputeApi(Connection connection) {
    transport = new Transport(connection);
    rest = new Rest(transport, connection);
    Operations operations = new Operations(transport, connection.pollPause());
    instances = transport.stub(InstancesStub.class, HttpJsonInstancesStub::create);
    groups = new Groups(transport, rest, operations);
    templates = new Templates(transport, operations);
    resizeRequests = new ResizeRequests(rest, operations);
  }

  public Groups groups() {
    return groups;
  }

  public Templates templates() {
    return templates;
  }

  public ResizeRequests resizeRequests() {
    return resizeRequests;
  }

  public Advice advice() {
    return new Advice(rest);
  }

  public Allowances allowances() {
    return new Allowances(rest);
  }

  public Billing billing(String endpoint) {
    return new Billing(rest, endpoint);
  }

  public Gke gke(String endpoint) {
    return new Gke(rest, endpoint);
  }

  /** The zone's VMs, by their IDs. */
  public Map<String, VmStatus> vmStatuses(Location zone) throws CloudException {
    return VmStatus.list(rest, zone);
  }

  public boolean exists(ProviderId vm) throws CloudException {
    var request =
        GetInstanceRequest.newBuilder()
            .setProject(vm.project())
            .setZone(vm.zone())
            .setInstance(vm.name());
    try {
      transport.call("read instance " + vm.name(), instances.get().getCallable(), request.build());
      return true;
    } catch (CloudException e) {
      if (e.error().kind() == NOT_FOUND) {
        return false;
      }
      throw e;
    }
  }

  /** Looks up {@code PARENT/KEY/VALUE}. One call is not worth Resource Manager's own client. */
  public TagIds tag(String resourceManager, String name) throws CloudException {
    GenericUrl url = new GenericUrl(resourceManager + "/v3/tagValues/namespaced").set("name", name);
    Json value = rest.get("look up tag " + name, url);
    if (!value.has("parent") || !value.has("name")) {
      throw new CloudException(
          CloudError.Kind.TRANSIENT, "cannot look up tag " + name + ": the reply has no IDs");
    }
    return new TagIds(value.text("parent"), value.text("name"));
  }

  /** Those of the permissions that the account has on the whole project. Asking needs none. */
  public List<String> granted(String resourceManager, String project, Set<String> permissions)
      throws CloudException {
    return rest
        .post(
            "test permissions on " + project,
            new GenericUrl(resourceManager + "/v3/projects/" + project + ":testIamPermissions"),
            Map.of("permissions", permissions))
        .items("permissions")
        .stream()
        .map(Json::text)
        .toList();
  }

  @Override
  public void close() {
    transport.close();
  }
}
