package io.nodekeel.gcp.internal.api;

import com.google.cloud.compute.v1.CreateInstancesInstanceGroupManagerRequest;
import com.google.cloud.compute.v1.DeleteInstanceGroupManagerRequest;
import com.google.cloud.compute.v1.DeleteInstancesInstanceGroupManagerRequest;
import com.google.cloud.compute.v1.GetInstanceGroupManagerRequest;
import com.google.cloud.compute.v1.InsertInstanceGroupManagerRequest;
import com.google.cloud.compute.v1.InstanceGroupManager;
import com.google.cloud.compute.v1.InstanceGroupManagerList;
import com.google.cloud.compute.v1.InstanceGroupManagersCreateInstancesRequest;
import com.google.cloud.compute.v1.InstanceGroupManagersDeleteInstancesRequest;
import com.google.cloud.compute.v1.InstanceGroupManagersSetInstanceTemplateRequest;
import com.google.cloud.compute.v1.ListInstanceGroupManagersRequest;
import com.google.cloud.compute.v1.Operation;
import com.google.cloud.compute.v1.PatchInstanceGroupManagerRequest;
import com.google.cloud.compute.v1.PerInstanceConfig;
import com.google.cloud.compute.v1.SetInstanceTemplateInstanceGroupManagerRequest;
import com.google.cloud.compute.v1.stub.HttpJsonInstanceGroupManagersStub;
import com.google.cloud.compute.v1.stub.InstanceGroupManagersStub;
import com.google.common.collect.ImmutableList;
import io.nodekeel.api.provider.CloudException;
import java.util.List;

/** Zonal groups. */
final class ZonalCalls implements GroupCalls {
  private final Transport transport;
  private final Transport.Stub<InstanceGroupManagersStub> stub;

  ZonalCalls(Transport transport) {
    this.transport = transport;
    stub =
        transport.stub(InstanceGroupManagersStub.class, HttpJsonInstanceGroupManagersStub::create);
  }

  @Override
  public ImmutableList<InstanceGroupManager> list(Location location) throws CloudException {
    var request =
        ListInstanceGroupManagersRequest.newBuilder()
            .setProject(location.project())
            .setZone(location.name());
    return Transport.readAll(
        token ->
            transport.call(
                "list the groups in " + location.name(),
                stub.get().listCallable(),
                (token.isEmpty() ? request : request.setPageToken(token)).build()),
        InstanceGroupManagerList::getItemsList,
        InstanceGroupManagerList::getNextPageToken);
  }

  @Override
  public InstanceGroupManager get(GroupName group) throws CloudException {
    return transport.call(
        "read group " + group,
        stub.get().getCallable(),
        GetInstanceGroupManagerRequest.newBuilder()
            .setProject(group.project())
            .setZone(group.location().name())
            .setInstanceGroupManager(group.name())
            .build());
  }

  @Override
  public Operation insert(GroupName group, InstanceGroupManager resource, String requestId)
      throws CloudException {
    return transport.call(
        "create group " + group,
        stub.get().insertCallable(),
        InsertInstanceGroupManagerRequest.newBuilder()
            .setProject(group.project())
            .setZone(group.location().name())
            .setInstanceGroupManagerResource(resource)
            .setRequestId(requestId)
            .build());
  }

  @Override
  public Operation delete(GroupName group, String requestId) throws CloudException {
    return transport.call(
        "delete group " + group,
        stub.get().deleteCallable(),
        DeleteInstanceGroupManagerRequest.newBuilder()
            .setProject(group.project())
            .setZone(group.location().name())
            .setInstanceGroupManager(group.name())
            .setRequestId(requestId)
            .build());
  }

  @Override
  public Operation patch(GroupName group, InstanceGroupManager fields, String requestId)
      throws CloudException {
    return transport.call(
        "change group " + group,
        stub.get().patchCallable(),
        PatchInstanceGroupManagerRequest.newBuilder()
            .setProject(group.project())
            .setZone(group.location().name())
            .setInstanceGroupManager(group.name())
            .setInstanceGroupManagerResource(fields)
            .setRequestId(requestId)
            .build());
  }

  @Override
  public Operation setTemplate(GroupName group, String template, String requestId)
      throws CloudException {
    var body =
        InstanceGroupManagersSetInstanceTemplateRequest.newBuilder().setInstanceTemplate(template);
    return transport.call(
        "set the template of " + group,
        stub.get().setInstanceTemplateCallable(),
        SetInstanceTemplateInstanceGroupManagerRequest.newBuilder()
            .setProject(group.project())
            .setZone(group.location().name())
            .setInstanceGroupManager(group.name())
            .setInstanceGroupManagersSetInstanceTemplateRequestResource(body)
            .setRequestId(requestId)
            .build());
  }

  @Override
  public Operation createInstances(
      GroupName group, List<PerInstanceConfig> instances, String requestId) throws CloudException {
    var body = InstanceGroupManagersCreateInstancesRequest.newBuilder().addAllInstances(instances);
    return transport.call(
        "add instances to " + group,
        stub.get().createInstancesCallable(),
        CreateInstancesInstanceGroupManagerRequest.newBuilder()
            .setProject(group.project())
            .setZone(group.location().name())
            .setInstanceGroupManager(group.name())
            .setInstanceGroupManagersCreateInstancesRequestResource(body)
            .setRequestId(requestId)
            .build());
  }

  @Override
  public Operation deleteInstances(GroupName group, List<String> links, String requestId)
      throws CloudException {
    var body =
        InstanceGroupManagersDeleteInstancesRequest.newBuilder()
            .addAllInstances(links)
            .setSkipInstancesOnValidationError(true);
    return transport.call(
        "delete instances of " + group,
        stub.get().deleteInstancesCallable(),
        DeleteInstancesInstanceGroupManagerRequest.newBuilder()
            .setProject(group.project())
            .setZone(group.location().name())
            .setInstanceGroupManager(group.name())
            .setInstanceGroupManagersDeleteInstancesRequestResource(body)
            .setRequestId(requestId)
            .build());
  }
}
