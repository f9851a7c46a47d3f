package io.nodekeel.gcp.internal.api;

import com.google.cloud.compute.v1.CancelInstanceGroupManagerResizeRequestRequest;
import com.google.cloud.compute.v1.DeleteInstanceGroupManagerResizeRequestRequest;
import com.google.cloud.compute.v1.InsertInstanceGroupManagerResizeRequestRequest;
import com.google.cloud.compute.v1.InstanceGroupManagerResizeRequest;
import com.google.cloud.compute.v1.InstanceGroupManagerResizeRequestsListResponse;
import com.google.cloud.compute.v1.ListInstanceGroupManagerResizeRequestsRequest;
import com.google.cloud.compute.v1.stub.HttpJsonInstanceGroupManagerResizeRequestsStub;
import com.google.cloud.compute.v1.stub.InstanceGroupManagerResizeRequestsStub;
import com.google.common.collect.ImmutableList;
import io.nodekeel.api.provider.CloudException;

/** Requests for all of a number of VMs or none. Google's client has them for zonal groups only. */
public final class ResizeRequests {
  private final Transport transport;
  private final Operations operations;
  private final Transport.Stub<InstanceGroupManagerResizeRequestsStub> stub;

  ResizeRequests(Transport transport, Operations operations) {
    this.transport = transport;
    this.operations = operations;
    stub =
        transport.stub(
            InstanceGroupManagerResizeRequestsStub.class,
            HttpJsonInstanceGroupManagerResizeRequestsStub::create);
  }

  public ImmutableList<InstanceGroupManagerResizeRequest> list(GroupName group)
      throws CloudException {
    var request =
        ListInstanceGroupManagerResizeRequestsRequest.newBuilder()
            .setProject(group.project())
            .setZone(group.location().name())
            .setInstanceGroupManager(group.name());
    return Transport.readAll(
        token ->
            transport.call(
                "list the resize requests of " + group,
                stub.get().listCallable(),
                (token.isEmpty() ? request : request.setPageToken(token)).build()),
        InstanceGroupManagerResizeRequestsListResponse::getItemsList,
        InstanceGroupManagerResizeRequestsListResponse::getNextPageToken);
  }

  public void insert(GroupName group, String name, int count) throws CloudException {
    var request =
        InsertInstanceGroupManagerResizeRequestRequest.newBuilder()
            .setProject(group.project())
            .setZone(group.location().name())
            .setInstanceGroupManager(group.name())
            .setInstanceGroupManagerResizeRequestResource(
                InstanceGroupManagerResizeRequest.newBuilder().setName(name).setResizeBy(count));
    operations.run(
        "insert " + name,
        id ->
            transport.call(
                "add a resize request to " + group,
                stub.get().insertCallable(),
                request.setRequestId(id).build()));
  }

  public void cancel(GroupName group, String name) throws CloudException {
    var request =
        CancelInstanceGroupManagerResizeRequestRequest.newBuilder()
            .setProject(group.project())
            .setZone(group.location().name())
            .setInstanceGroupManager(group.name())
            .setResizeRequest(name);
    operations.run(
        "cancel " + name,
        id ->
            transport.call(
                "cancel resize request " + name,
                stub.get().cancelCallable(),
                request.setRequestId(id).build()));
  }

  public void delete(GroupName group, String name) throws CloudException {
    var request =
        DeleteInstanceGroupManagerResizeRequestRequest.newBuilder()
            .setProject(group.project())
            .setZone(group.location().name())
            .setInstanceGroupManager(group.name())
            .setResizeRequest(name);
    operations.run(
        "delete " + name,
        id ->
            transport.call(
                "delete resize request " + name,
                stub.get().deleteCallable(),
                request.setRequestId(id).build()));
  }
}
