"""Uses the emulator through Nebius's official SDK. OfficialSdkTest starts it and passes the settings."""

import asyncio
import json
import sys

from nebius.aio.service_error import RequestError
from nebius.api._registry import REGISTRY
from nebius.api.google.protobuf import Any
from nebius.api.nebius.billing import v1 as billing
from nebius.api.nebius.capacity import v1 as capacity
from nebius.api.nebius.common import v1 as common
from nebius.api.nebius.compute import v1 as compute
from nebius.api.nebius.iam import v1 as iam
from nebius.api.nebius.mk8s import v1 as mk8s
from nebius.api.nebius.quotas import v1 as quotas
from nebius.base.options import INSECURE
from nebius.base.resolver import Resolver
from nebius.sdk import SDK

SETTINGS = json.loads(sys.argv[1])
CLUSTER = SETTINGS["provider.cluster-id"]
HOSTS = {"mk8s": "mk8s", "compute": "compute", "iam": "tokens", "billing": "calculator",
         "capacity": "advisor", "quotas": "quotas", "ProjectService": "projects", "PricingPolicyService": "pricing"}


class Loopback(Resolver):
    """Raises KeyError for any other service, so that the SDK never falls back on the real one."""

    def resolve(self, service_id):
        parts = service_id.split(".")
        return SETTINGS["provider.endpoints." + (HOSTS.get(parts[-1]) or HOSTS[parts[1]])]


def type_of(field):
    named = field.message_type or field.enum_type
    if field.message_type and field.message_type.GetOptions().map_entry:
        return "map<" + ",".join(type_of(part) for part in named.fields) + ">"
    return named.full_name if named else next(
        name[5:].lower() for name in dir(field) if name.startswith("TYPE_") and getattr(field, name) == field.type)


def check_descriptors():
    """Each method, field and enum value of our stubs is as the SDK declares it."""
    with open(SETTINGS["rows"], encoding="utf-8") as rows:
        for row in rows:
            kind, owner, name, *ours = row.rstrip("\n").split("\t")
            if kind == "rpc":
                method = REGISTRY.service_descriptor(owner).methods_by_name[name]
                theirs = ["", method.input_type.full_name + ">" + method.output_type.full_name]
            elif kind == "enum":
                theirs = [str(REGISTRY.enum_descriptor(owner).values_by_name[name].number)]
            else:
                field = REGISTRY.message_descriptor(owner).fields_by_name[name]
                label = "map" if type_of(field).startswith("map<") else "repeated" if field.is_repeated else ""
                oneof = field.containing_oneof.name if field.containing_oneof else ""
                theirs = [str(field.number), type_of(field), label, oneof]
            assert "\t".join(theirs).rstrip() == "\t".join(ours), (row, theirs)


async def list_instances(instances, project):
    found, token = [], ""
    while True:
        page = await instances.list(compute.ListInstancesRequest(parent_id=project, page_token=token))
        found += page.items
        token = page.next_page_token
        if not token:
            return found


async def check_compute(sdk, project, group):
    instances = compute.InstanceServiceClient(sdk)
    listed = await list_instances(instances, project)
    assert len(listed) == 3
    for instance in listed:
        assert instance.metadata.labels["mk8s-node-group-id"] == group.metadata.id
        assert instance.status.state == compute.InstanceStatus.InstanceState.RUNNING
        assert instance.spec.cloud_init_user_data == group.spec.template.cloud_init_user_data != ""

    first, second = (instance.metadata.id for instance in listed[:2])
    deletion = await instances.delete(compute.DeleteInstanceRequest(id=first))
    assert not deletion.done()
    await deletion.wait()
    assert deletion.successful()
    batch = await instances.batch_get(compute.BatchGetRequest(instance_ids=[first, second]))
    assert batch.items[first].error.code.name == "NOT_FOUND"
    assert batch.items[second].instance.metadata.id == second

    resources = group.spec.template.resources
    platform = await compute.PlatformServiceClient(sdk).get_by_name(
        common.GetByNameRequest(parent_id=project, name=resources.platform))
    preset = next(preset for preset in platform.spec.presets if preset.name == resources.preset)
    assert (preset.resources.gpu_count, preset.resources.memory_gibibytes) == (8, 1600)
    assert platform.spec.gpu_memory_gigabytes == 80


async def check_price(sdk, project, resources):
    instance = compute.CreateInstanceRequest(
        metadata=common.ResourceMetadata(parent_id=project),
        spec=compute.InstanceSpec(
            resources=compute.ResourcesSpec(platform=resources.platform, preset=resources.preset),
            network_interfaces=[
                compute.NetworkInterfaceSpec(name="eth0", subnet_id="vpcsubnet-a", ip_address=compute.IPAddress())],
            boot_disk=compute.AttachedDiskSpec(
                attach_mode=compute.AttachedDiskSpec.AttachMode.READ_WRITE,
                managed_disk=compute.ManagedDisk(name="boot", spec=compute.DiskSpec(
                    size_bytes=100 << 30, type=compute.DiskSpec.DiskType.NETWORK_SSD))),
            on_demand=compute.OnDemandSpec()))
    spec = billing.ResourceSpec(spec=Any(
        type_url="type.googleapis.com/nebius.compute.v1.CreateInstanceRequest", value=instance.SerializeToString()))
    hour = billing.FilterAggregationUnit.FilterAggregationUnitValue.FILTER_AGGREGATION_UNIT_HOUR
    estimate = await billing.CalculatorServiceClient(sdk).estimate_batch(billing.EstimateBatchRequest(
        resource_specs=[spec],
        filter_aggregation_unit=billing.FilterAggregationUnit(filter_aggregation_unit_values=[hour])))
    assert [float(cost.general.total.cost) for cost in estimate.resource_costs] == [23.61]


async def check_signals(sdk, project_id):
    project = await iam.ProjectServiceClient(sdk).get(iam.GetProjectRequest(id=project_id))
    tenant = project.metadata.parent_id
    fabric = await compute.GpuClusterServiceClient(sdk).get(compute.GetGpuClusterRequest(id="fabric-a"))
    [advice] = (await capacity.ResourceAdviceServiceClient(sdk).list(
        capacity.ListResourceAdviceRequest(parent_id=tenant))).items
    assert (advice.spec.region, advice.spec.fabric) == (project.spec.region, fabric.spec.infiniband_fabric)
    assert (advice.status.on_demand.available, advice.status.on_demand.data_state.name) == (2, "DATA_STATE_FRESH")
    [quota] = (await quotas.QuotaAllowanceServiceClient(sdk).list(
        quotas.ListQuotaAllowancesRequest(parent_id=tenant))).items
    assert (quota.spec.limit, quota.status.usage) == (0, 3)
    policy = await billing.PricingPolicyServiceClient(sdk).get(billing.GetPricingPolicyRequest(id="pricingpolicy-cap"))
    assert policy.status.scheduling_state.name == "SCHEDULING_STATE_BLOCKED"
    [event] = (await compute.MaintenanceServiceClient(sdk).list_active(
        compute.ListMaintenanceEventsRequest(parent_id=project_id))).items
    assert event.status.sla_deadline_ts.timestamp() == 4102444800


async def check_update(groups, group):
    """The SDK sends the whole spec, with a reset mask that it derives itself."""
    group.spec.fixed_node_count = 0
    preflight = await groups.preflight_check(mk8s.PreflightCheckNodeGroupRequest(
        context=common.PreflightCheckContext(action=common.PreflightCheckContext.Action.UPDATE),
        metadata=group.metadata, spec=group.spec))
    assert [(one.severity.name, one.summary) for one in preflight.diagnostics] == [("WARNING", "mind the gap")]

    request = mk8s.UpdateNodeGroupRequest(metadata=group.metadata, spec=group.spec)
    operation = await groups.update(request)
    await operation.wait()
    assert operation.successful()
    history = await groups.operation_service().list(common.ListOperationsRequest(resource_id=group.metadata.id))
    assert [one.id for one in history.operations] == [operation.id]

    updated = await groups.get(mk8s.GetNodeGroupRequest(id=group.metadata.id))
    assert updated.spec.size.field == "fixed_node_count" and updated.spec.fixed_node_count == 0
    assert dict(updated.metadata.labels) == {"team": "ml"}

    try:
        await groups.update(request, retries=1)
        raise AssertionError("a stale version was accepted")
    except RequestError as error:
        detail = error.status.service_errors[0]
        assert detail.resource_conflict.resource_id == group.metadata.id
        assert detail.retry_type == common.ServiceError.RetryType.UNIT_OF_WORK
        assert error.status.request_id


async def main():
    async with SDK(resolver=Loopback(), domain="emulator.invalid:1", options=[(INSECURE, True)],
                   credentials_file_name=SETTINGS["credentials"], user_agent_prefix="nodekeel-test") as sdk:
        cluster = await mk8s.ClusterServiceClient(sdk).get(mk8s.GetClusterRequest(id=CLUSTER))
        groups = mk8s.NodeGroupServiceClient(sdk)
        [group] = (await groups.list(mk8s.ListNodeGroupsRequest(parent_id=CLUSTER))).items
        assert (group.spec.autoscaling.min_node_count, group.status.ready_node_count) == (3, 3)
        assert group.spec.template.gpu_cluster.id == "fabric-a"
        assert group.spec.strategy.drain_timeout.total_seconds() == 60

        await check_compute(sdk, cluster.metadata.parent_id, group)
        await check_price(sdk, cluster.metadata.parent_id, group.spec.template.resources)
        await check_signals(sdk, cluster.metadata.parent_id)
        await check_update(groups, group)


check_descriptors()
asyncio.run(main())
