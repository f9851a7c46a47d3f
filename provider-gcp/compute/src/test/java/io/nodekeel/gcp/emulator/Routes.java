package io.nodekeel.gcp.emulator;

import com.google.cloud.compute.v1.InstanceGroupManager;
import com.google.cloud.compute.v1.InstanceGroupManagerResizeRequest;
import com.google.cloud.compute.v1.InstanceGroupManagersCreateInstancesRequest;
import com.google.cloud.compute.v1.InstanceGroupManagersDeleteInstancesRequest;
import com.google.cloud.compute.v1.InstanceGroupManagersSetInstanceTemplateRequest;
import com.google.cloud.compute.v1.InstanceTemplate;
import com.google.cloud.compute.v1.PerInstanceConfig;
import com.google.common.base.Joiner;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.gson.JsonObject;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Message;
import com.google.protobuf.MessageOrBuilder;
import com.google.protobuf.util.JsonFormat;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Compute's REST paths. */
final class Routes {
  private static final Pattern PATH =
      Pattern.compile(
          "(global|(?:zones|regions)/[^/]+)/(\\w+)(?:/([^/]+)(?:/(\\w+)(?:/([^/]+)(?:/(\\w+))?)?)?)?");

  int pageSize = 500;
  boolean repeatsPageTokens;
  private final Cloud cloud;
  private final Map<String, Snapshot> frozen = new HashMap<>();

  private record Snapshot(InstanceGroupManager group, List<JsonObject> instances) {
    static Snapshot of(Mig group) {
      return new Snapshot(group.render(), group.slots.values().stream().map(Slot::render).toList());
    }
  }

  Routes(Cloud cloud) {
    this.cloud = cloud;
  }

  void freeze() {
    cloud.groups.forEach((path, group) -> frozen.put(path, Snapshot.of(group)));
  }

  void heal() {
    frozen.clear();
    repeatsPageTokens = false;
  }

  /** Answers with JSON. A change's operation ends in {@code failure}, if there is one. */
  JsonObject answer(Call call, Optional<Refusal> failure) {
    Matcher path = PATH.matcher(call.path());
    if (!path.matches()) {
      throw Refusal.notFound(call.path());
    }
    String scope = path.group(1);
    String resource = scope + "/" + path.group(2) + "/" + path.group(3);
    String route =
        Joiner.on('/')
            .skipNulls()
            .join(
                call.method() + " " + path.group(2),
                path.group(3) == null ? null : "*",
                path.group(4),
                path.group(5) == null ? null : "*",
                path.group(6));
    if (!call.isChange()) {
      return read(route, scope, resource, call);
    }
    Runnable effect = change(route, scope, resource, path.group(5), call);
    return Wire.of(
        cloud.begin(
            scope,
            resource,
            "compute." + path.group(2) + "." + Cloud.last(call.path()),
            call.query().getOrDefault("requestId", ""),
            () -> {
              if (failure.isPresent()) {
                throw failure.get();
              }
              effect.run();
            }));
  }

  private JsonObject read(String route, String scope, String resource, Call call) {
    return switch (route) {
      case "GET operations/*" -> Wire.of(cloud.operation(resource));
      case "GET operations" -> {
        Refusal.unless("status != DONE".equals(call.query().get("filter")), "Invalid filter");
        yield pageOf(call, "items", cloud.unfinishedOperations(scope));
      }
      case "GET machineTypes/*" -> Wire.of(Catalog.machineType(Cloud.last(resource)));
      case "GET instanceTemplates/*" -> Wire.of(cloud.template(resource));
      case "GET instanceTemplates" -> {
        String filter = call.query().getOrDefault("filter", "name eq .*");
        Refusal.unless(filter.startsWith("name eq "), "Invalid filter");
        yield pageOf(
            call,
            "items",
            under(scope, cloud.templates)
                .filter(template -> template.getName().matches(filter.substring(8)))
                .toList());
      }
      case "GET instances/*" ->
          cloud
              .slots()
              .filter(slot -> slot.path().equals(resource) && !slot.status.isEmpty())
              .findFirst()
              .map(Slot::renderVm)
              .orElseThrow(() -> Refusal.notFound(resource));
      case "GET instanceGroupManagers" ->
          pageOf(call, "items", under(scope, cloud.groups).map(Mig::render).toList());
      case "GET instanceGroupManagers/*" -> Wire.of(snapshot(resource).group());
      case "POST instanceGroupManagers/*/listManagedInstances" -> {
        Snapshot now = snapshot(resource);
        yield now.group().getListManagedInstancesResults().equals("PAGINATED")
            ? page(call, "managedInstances", now.instances())
            : Wire.object("managedInstances", now.instances());
      }
      case "GET instanceGroupManagers/*/resizeRequests" ->
          pageOf(call, "items", List.copyOf(cloud.group(resource).requests.values()));
      default -> throw new Refusal(501, "notImplemented", "The emulator lacks " + route);
    };
  }

  private Runnable change(String route, String scope, String resource, String child, Call call) {
    return switch (route) {
      case "POST instanceTemplates" -> {
        InstanceTemplate template = parse(call, InstanceTemplate.newBuilder()).build();
        TemplateRules.check(template.getProperties());
        yield () -> cloud.addTemplate(scope, template);
      }
      case "DELETE instanceTemplates/*" -> {
        cloud.template(resource);
        yield () -> cloud.deleteTemplate(resource);
      }
      case "POST instanceGroupManagers" -> {
        InstanceGroupManager group = parse(call, InstanceGroupManager.newBuilder()).build();
        yield () -> cloud.addGroup(scope, group);
      }
      default -> changeGroup(route.replace("instanceGroupManagers/", ""), resource, child, call);
    };
  }

  private Runnable changeGroup(String route, String path, String request, Call call) {
    Mig group = cloud.group(path);
    return switch (route) {
      case "DELETE *" -> () -> cloud.groups.remove(path);
      case "PATCH *" ->
          () -> Repairs.patch(group, parse(call, InstanceGroupManager.newBuilder()).build());
      case "POST */resize" -> () -> group.resize(Integer.parseInt(call.query().get("size")));
      case "POST */setInstanceTemplate" -> {
        var body = parse(call, InstanceGroupManagersSetInstanceTemplateRequest.newBuilder());
        yield () -> group.setTemplate(body.getInstanceTemplate());
      }
      case "POST */createInstances" -> {
        var body = parse(call, InstanceGroupManagersCreateInstancesRequest.newBuilder());
        yield () ->
            group.createInstances(
                Lists.transform(body.getInstancesList(), PerInstanceConfig::getName));
      }
      case "POST */deleteInstances" -> {
        var body = parse(call, InstanceGroupManagersDeleteInstancesRequest.newBuilder());
        yield () ->
            group.deleteInstances(
                body.getInstancesList(), body.getSkipInstancesOnValidationError());
      }
      case "POST */resizeRequests" -> {
        var body = parse(call, InstanceGroupManagerResizeRequest.newBuilder());
        yield () -> group.addRequest(body.build());
      }
      case "POST */resizeRequests/*/cancel" -> () -> group.endRequest(request, "CANCELLED");
      case "DELETE */resizeRequests/*" -> () -> group.deleteRequest(request);
      default -> throw new Refusal(501, "notImplemented", "The emulator lacks " + route);
    };
  }

  private Snapshot snapshot(String path) {
    return frozen.containsKey(path) ? frozen.get(path) : Snapshot.of(cloud.group(path));
  }

  private JsonObject pageOf(Call call, String field, List<? extends MessageOrBuilder> all) {
    return page(call, field, Lists.transform(all, Wire::of));
  }

  JsonObject page(Call call, String field, List<JsonObject> all) {
    int start = Math.min(all.size(), Integer.parseInt(call.query().getOrDefault("pageToken", "0")));
    int end = Math.min(all.size(), start + pageSize);
    // Google leaves an empty list out.
    JsonObject page =
        start == end ? new JsonObject() : Wire.object(field, List.copyOf(all.subList(start, end)));
    if (end < all.size()) {
      page.addProperty("nextPageToken", Integer.toString(repeatsPageTokens ? pageSize : end));
    }
    return page;
  }

  private static <T> Stream<T> under(String scope, Map<String, T> resources) {
    return Maps.filterKeys(resources, path -> path.startsWith(scope + "/")).values().stream();
  }

  private static <B extends Message.Builder> B parse(Call call, B builder) {
    try {
      JsonFormat.parser().merge(call.body(), builder);
      return builder;
    } catch (InvalidProtocolBufferException e) {
      throw new Refusal(400, "parseError", e.getMessage());
    }
  }
}
