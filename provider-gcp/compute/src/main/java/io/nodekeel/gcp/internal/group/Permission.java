package io.nodekeel.gcp.internal.group;

import static io.nodekeel.api.provider.Finding.Level.ERROR;
import static io.nodekeel.api.provider.Finding.Level.WARNING;

import io.nodekeel.api.provider.Finding;

/** What the provider asks of its account, and what happens without it. */
enum Permission {
  LIST_GROUPS("compute.instanceGroupManagers.list", ERROR, "no group can be found or read"),
  GET_GROUP("compute.instanceGroupManagers.get", ERROR, "the group cannot be read"),
  UPDATE_GROUP("compute.instanceGroupManagers.update", ERROR, "no group can grow or shrink"),
  GET_TEMPLATE("compute.instanceTemplates.get", ERROR, "the group cannot be read"),
  GET_MACHINE_TYPE("compute.machineTypes.get", ERROR, "the group cannot be read"),
  GET_VM("compute.instances.get", ERROR, "a repeated deletion cannot be confirmed"),
  GET_ZONE_OPERATION("compute.zoneOperations.get", ERROR, "no change can be confirmed"),
  GET_REGION_OPERATION("compute.regionOperations.get", ERROR, "no change can be confirmed"),
  LIST_ZONE_OPERATIONS(
      "compute.zoneOperations.list", WARNING, "slow growth may be bought twice after a restart"),
  LIST_REGION_OPERATIONS(
      "compute.regionOperations.list", WARNING, "slow growth may be bought twice after a restart"),
  LIST_VMS(
      "compute.instances.list", WARNING, "host maintenance and the use of reservations go unseen"),
  LIST_RESERVATIONS("compute.reservations.list", WARNING, "capacity hints lack reservations"),
  GET_REGION("compute.regions.get", WARNING, "capacity hints lack quota"),
  ADVICE("compute.advice.capacity", WARNING, "capacity hints lack Compute's advice"),
  SPOT_HISTORY(
      "compute.advice.capacityHistory", WARNING, "Spot prices come from the billing catalogue"),
  GET_CLUSTER("container.clusters.get", WARNING, "a node pool that GKE autoscales is not refused");

  final String id;
  final Finding.Level levelIfMissing;
  final String loss;

  Permission(String id, Finding.Level levelIfMissing, String loss) {
    this.id = id;
    this.levelIfMissing = levelIfMissing;
    this.loss = loss;
  }
}
