package io.nodekeel.gcp.internal.api;

import static io.nodekeel.api.provider.CloudError.Kind.INVALID;

import com.google.cloud.compute.v1.DeleteInstanceTemplateRequest;
import com.google.cloud.compute.v1.GetInstanceTemplateRequest;
import com.google.cloud.compute.v1.GetMachineTypeRequest;
import com.google.cloud.compute.v1.GetRegionInstanceTemplateRequest;
import com.google.cloud.compute.v1.InsertInstanceTemplateRequest;
import com.google.cloud.compute.v1.InstanceProperties;
import com.google.cloud.compute.v1.InstanceTemplate;
import com.google.cloud.compute.v1.InstanceTemplateList;
import com.google.cloud.compute.v1.Items;
import com.google.cloud.compute.v1.ListInstanceTemplatesRequest;
import com.google.cloud.compute.v1.MachineType;
import com.google.cloud.compute.v1.stub.HttpJsonInstanceTemplatesStub;
import com.google.cloud.compute.v1.stub.HttpJsonMachineTypesStub;
import com.google.cloud.compute.v1.stub.HttpJsonRegionInstanceTemplatesStub;
import com.google.cloud.compute.v1.stub.InstanceTemplatesStub;
import com.google.cloud.compute.v1.stub.MachineTypesStub;
import com.google.cloud.compute.v1.stub.RegionInstanceTemplatesStub;
import com.google.common.collect.ImmutableList;
import io.nodekeel.api.provider.CloudException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Instance templates and machine types. A template holds secrets: never print one. */
public final class Templates {
  /**
   * A template with this label belongs to a machine pool whose controller keeps the group at the
   * pool's replicas, and would undo any scaling.
   */
  public static final String FIXED_SIZE_LABEL = "nodekeel-v1-fixed-size";

  private static final Pattern PATH =
      Pattern.compile("projects/([^/]+)/(?:global|regions/([^/]+))/instanceTemplates/([^/]+)");

  private final Transport transport;
  private final Operations operations;
  private final Transport.Stub<InstanceTemplatesStub> global;
  private final Transport.Stub<RegionInstanceTemplatesStub> regional;
  private final Transport.Stub<MachineTypesStub> machineTypes;

  Templates(Transport transport, Operations operations) {
    this.transport = transport;
    this.operations = operations;
    global = transport.stub(InstanceTemplatesStub.class, HttpJsonInstanceTemplatesStub::create);
    regional =
        transport.stub(
            RegionInstanceTemplatesStub.class, HttpJsonRegionInstanceTemplatesStub::create);
    machineTypes = transport.stub(MachineTypesStub.class, HttpJsonMachineTypesStub::create);
  }

  public static String pathOf(String project, String name) {
    return "projects/" + project + "/global/instanceTemplates/" + name;
  }

  /** The value of a template's metadata; empty if it has none of that key. */
  public static String metadata(InstanceProperties template, String key) {
    return template.getMetadata().getItemsList().stream()
        .filter(item -> item.getKey().equals(key))
        .map(Items::getValue)
        .findFirst()
        .orElse("");
  }

  /** Reads a global or a regional template. */
  public InstanceTemplate get(String path) throws CloudException {
    Matcher parts = PATH.matcher(path);
    if (!parts.matches()) {
      throw new CloudException(INVALID, "'" + path + "' is not an instance template");
    }
    String action = "read instance template " + parts.group(3);
    return parts.group(2) == null
        ? transport.call(
            action,
            global.get().getCallable(),
            GetInstanceTemplateRequest.newBuilder()
                .setProject(parts.group(1))
                .setInstanceTemplate(parts.group(3))
                .build())
        : transport.call(
            action,
            regional.get().getCallable(),
            GetRegionInstanceTemplateRequest.newBuilder()
                .setProject(parts.group(1))
                .setRegion(parts.group(2))
                .setInstanceTemplate(parts.group(3))
                .build());
  }

  /** The global templates whose names start with {@code prefix}, itself a valid start of a name. */
  public ImmutableList<InstanceTemplate> list(String project, String prefix) throws CloudException {
    var request =
        ListInstanceTemplatesRequest.newBuilder()
            .setProject(project)
            .setFilter("name eq " + prefix + ".*");
    return Transport.readAll(
        token ->
            transport.call(
                "list instance templates",
                global.get().listCallable(),
                (token.isEmpty() ? request : request.setPageToken(token)).build()),
        InstanceTemplateList::getItemsList,
        InstanceTemplateList::getNextPageToken);
  }

  public void insert(String project, InstanceTemplate template, String intent)
      throws CloudException {
    var request =
        InsertInstanceTemplateRequest.newBuilder()
            .setProject(project)
            .setInstanceTemplateResource(template);
    operations.run(
        intent,
        id ->
            transport.call(
                "create instance template " + template.getName(),
                global.get().insertCallable(),
                request.setRequestId(id).build()));
  }

  public void delete(String project, String name, String intent) throws CloudException {
    var request =
        DeleteInstanceTemplateRequest.newBuilder().setProject(project).setInstanceTemplate(name);
    operations.run(
        intent,
        id ->
            transport.call(
                "delete instance template " + name,
                global.get().deleteCallable(),
                request.setRequestId(id).build()));
  }

  public MachineType machineType(String project, String zone, String name) throws CloudException {
    return transport.call(
        "read machine type " + name + " in " + zone,
        machineTypes.get().getCallable(),
        GetMachineTypeRequest.newBuilder()
            .setProject(project)
            .setZone(zone)
            .setMachineType(name)
            .build());
  }
}
