package io.nodekeel.gcp.internal.api;

import com.google.api.client.http.GenericUrl;
import com.google.cloud.compute.v1.InstanceGroupManagerResizeRequest;
import com.google.cloud.compute.v1.Operation;
import com.google.common.collect.ImmutableList;
import io.nodekeel.api.provider.CloudException;
import java.util.Map;

/**
 * Requests for all of a number of VMs or none. They go by plain REST, since Google's client has
 * them for zonal groups only.
 */
public final class ResizeRequests {
  private final Rest rest;
  private final Operations operations;

  ResizeRequests(Rest rest, Operations operations) {
    this.rest = rest;
    this.operations = operations;
  }

  public ImmutableList<InstanceGroupManagerResizeRequest> list(GroupName group)
      throws CloudException {
    ImmutableList.Builder<InstanceGroupManagerResizeRequest> requests = ImmutableList.builder();
    for (Json listed :
        rest.list("list the resize requests of " + group, "GET", url(group, ""), "items")) {
      requests.add(listed.into(InstanceGroupManagerResizeRequest.newBuilder()).build());
    }
    return requests.build();
  }

  public void insert(GroupName group, String name, int count) throws CloudException {
    operations.run(
        "insert " + name,
        id ->
            operationOf(
                rest.post(
                    "add a resize request to " + group,
                    url(group, "").set("requestId", id),
                    Map.of("name", name, "resizeBy", count))));
  }

  public void cancel(GroupName group, String name) throws CloudException {
    change("cancel", name, "POST", url(group, "/" + name + "/cancel"));
  }

  public void delete(GroupName group, String name) throws CloudException {
    change("delete", name, "DELETE", url(group, "/" + name));
  }

  private void change(String verb, String name, String method, GenericUrl url)
      throws CloudException {
    operations.run(
        verb + " " + name,
        id ->
            operationOf(
                rest.send(verb + " resize request " + name, method, url.set("requestId", id))));
  }

  private GenericUrl url(GroupName group, String below) {
    return rest.compute(group.path() + "/resizeRequests" + below);
  }

  private static Operation operationOf(Json reply) throws CloudException {
    return reply.into(Operation.newBuilder()).build();
  }
}
