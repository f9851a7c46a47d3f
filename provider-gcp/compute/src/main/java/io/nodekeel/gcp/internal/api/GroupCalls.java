package io.nodekeel.gcp.internal.api;

import com.google.cloud.compute.v1.InstanceGroupManager;
import com.google.cloud.compute.v1.Operation;
import com.google.cloud.compute.v1.PerInstanceConfig;
import com.google.common.collect.ImmutableList;
import io.nodekeel.api.provider.CloudException;
import java.util.List;

/** The calls for which zonal and regional groups have separate stubs and messages. */
interface GroupCalls {
  ImmutableList<InstanceGroupManager> list(Location location) throws CloudException;

  InstanceGroupManager get(GroupName group) throws CloudException;

  Operation insert(GroupName group, InstanceGroupManager resource, String requestId)
      throws CloudException;

  Operation delete(GroupName group, String requestId) throws CloudException;

  Operation patch(GroupName group, InstanceGroupManager fields, String requestId)
      throws CloudException;

  Operation setTemplate(GroupName group, String template, String requestId) throws CloudException;

  Operation createInstances(GroupName group, List<PerInstanceConfig> instances, String requestId)
      throws CloudException;

  Operation deleteInstances(GroupName group, List<String> links, String requestId)
      throws CloudException;
}
