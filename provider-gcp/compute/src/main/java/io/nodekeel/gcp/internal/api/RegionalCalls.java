package io.nodekeel.gcp.internal.api;

import com.google.cloud.compute.v1.CreateInstancesRegionInstanceGroupManagerRequest;
import com.google.cloud.compute.v1.DeleteInstancesRegionInstanceGroupManagerRequest;
import com.google.cloud.compute.v1.DeleteRegionInstanceGroupManagerRequest;
import com.google.cloud.compute.v1.GetRegionInstanceGroupManagerRequest;
import com.google.cloud.compute.v1.InsertRegionInstanceGroupManagerRequest;
import com.google.cloud.compute.v1.InstanceGroupManager;
import com.google.cloud.compute.v1.ListRegionInstanceGroupManagersRequest;
import com.google.cloud.compute.v1.Operation;
import com.google.cloud.compute.v1.PatchRegionInstanceGroupManagerRequest;
import com.google.cloud.compute.v1.PerInstanceConfig;
import com.google.cloud.compute.v1.RegionInstanceGroupManagerList;
import com.google.cloud.compute.v1.RegionInstanceGroupManagersCreateInstancesRequest;
import com.google.cloud.compute.v1.RegionInstanceGroupManagersDeleteInstancesRequest;
import com.google.cloud.compute.v1.RegionInstanceGroupManagersSetTemplateRequest;
import com.google.cloud.compute.v1.SetInstanceTemplateRegionInstanceGroupManagerRequest;
import com.google.cloud.compute.v1.stub.HttpJsonRegionInstanceGroupManagersStub;
import com.google.cloud.compute.v1.stub.RegionInstanceGroupManagersStub;
import com.google.common.collect.ImmutableList;
import io.nodekeel.api.provider.CloudException;
import java.util.List;

/** Regional groups. */
final class RegionalCalls implements GroupCalls {
  private final Transport transport;
  private final Transport.Stub<RegionInstanceGroupManagersStub> stub;

  RegionalCalls(Transport transport) {
    this.transport = transport;
    stub =
        transport.stub(
            RegionInstanceGroupManagersStub.class, HttpJsonRegionInstanceGroupManagersStub::create);
  }

  @Override
  public ImmutableList<InstanceGroupManager> list(Location location) throws CloudException {
    var request =
        ListRegionInstanceGroupManagersRequest.newBuilder()
            .setProject(location.project())
            .setRegion(location.name());
    return Transport.readAll(
        token ->
            transport.call(
                "list the groups in " + location.name(),
                stub.get().listCallable(),
                (token.isEmpty() ? request : request.setPageToken(token)).build()),
        RegionInstanceGroupManagerList::getItemsList,
        RegionInstanceGroupManagerList::getNextPageToken);
  }

  @Override
  public InstanceGroupManager get(GroupName group) throws CloudException {
    return transport.call(
        "read group " + group,
        stub.get().getCallable(),
        GetRegionInstanceGroupManagerRequest.newBuilder()
            .setProject(group.project())
            .setRegion(group.location().name())
            .setInstanceGroupManager(group.name())
            .build());
  }

  @Override
  public Operation insert(GroupName group, InstanceGroupManager resource, String requestId)
      throws CloudException {
    return transport.call(
        "create group " + group,
        stub.get().insertCallable(),
        InsertRegionInstanceGroupManagerRequest.newBuilder()
            .setProject(group.project())
            .setRegion(group.location().name())
            .setInstanceGroupManagerResource(resource)
            .setRequestId(requestId)
            .build());
  }

  @Override
  public Operation delete(GroupName group, String requestId) throws CloudException {
    return transport.call(
        "delete group " + group,
        stub.get().deleteCallable(),
        DeleteRegionInstanceGroupManagerRequest.newBuilder()
            .setProject(group.project())
            .setRegion(group.location().name())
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
        PatchRegionInstanceGroupManagerRequest.newBuilder()
            .setProject(group.project())
            .setRegion(group.location().name())
            .setInstanceGroupManager(group.name())
            .setInstanceGroupManagerResource(fields)
            .setRequestId(requestId)
            .build());
  }

  @Override
  public Operation setTemplate(GroupName group, String template, String requestId)
      throws CloudException {
    var body =
        RegionInstanceGroupManagersSetTemplateRequest.newBuilder().setInstanceTemplate(template);
    return transport.call(
        "set the template of " + group,
        stub.get().setInstanceTemplateCallable(),
        SetInstanceTemplateRegionInstanceGroupManagerRequest.newBuilder()
            .setProject(group.project())
            .setRegion(group.location().name())
            .setInstanceGroupManager(group.name())
            .setRegionInstanceGroupManagersSetTemplateRequestResource(body)
            .setRequestId(requestId)
            .build());
  }

  @Override
  public Operation createInstances(
      GroupName group, List<PerInstanceConfig> instances, String requestId) throws CloudException {
    var body =
        RegionInstanceGroupManagersCreateInstancesRequest.newBuilder().addAllInstances(instances);
    return transport.call(
        "add instances to " + group,
        stub.get().createInstancesCallable(),
        CreateInstancesRegionInstanceGroupManagerRequest.newBuilder()
            .setProject(group.project())
            .setRegion(group.location().name())
            .setInstanceGroupManager(group.name())
            .setRegionInstanceGroupManagersCreateInstancesRequestResource(body)
            .setRequestId(requestId)
            .build());
  }

  @Override
  public Operation deleteInstances(GroupName group, List<String> links, String requestId)
      throws CloudException {
    var body =
        RegionInstanceGroupManagersDeleteInstancesRequest.newBuilder()
            .addAllInstances(links)
            .setSkipInstancesOnValidationError(true);
    return transport.call(
        "delete instances of " + group,
        stub.get().deleteInstancesCallable(),
        DeleteInstancesRegionInstanceGroupManagerRequest.newBuilder()
            .setProject(group.project())
            .setRegion(group.location().name())
            .setInstanceGroupManager(group.name())
            .setRegionInstanceGroupManagersDeleteInstancesRequestResource(body)
            .setRequestId(requestId)
            .build());
  }
}
