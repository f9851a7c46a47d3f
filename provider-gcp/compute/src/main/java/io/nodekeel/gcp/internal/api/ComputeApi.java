package io.nodekeel.gcp.internal.api;

import static io.nodekeel.api.provider.CloudError.Kind.NOT_FOUND;

import com.google.api.client.http.GenericUrl;
import com.google.api.client.http.HttpRequest;
import com.google.api.client.http.javanet.NetHttpTransport;
import com.google.auth.http.HttpCredentialsAdapter;
import com.google.cloud.compute.v1.GetInstanceRequest;
import com.google.cloud.compute.v1.stub.HttpJsonInstancesStub;
import com.google.cloud.compute.v1.stub.InstancesStub;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.nodekeel.api.provider.CloudException;
import java.io.IOException;

/** The parts of Google Cloud that Nodekeel uses. It connects on the first call. Thread-safe. */
public final class ComputeApi implements AutoCloseable {
  private final Transport transport;
  private final int timeoutMillis;
  private final Groups groups;
  private final Templates templates;
  private final ResizeRequests resizeRequests;
  private final Transport.Stub<InstancesStub> instances;

  /** The IDs of a Resource Manager tag, as {@code tagKeys/1} and {@code tagValues/2}. */
  public record TagIds(String key, String value) {}

  public ComputeApi(Connection connection) {
    transport = new Transport(connection);
    timeoutMillis = (int) Math.min(Integer.MAX_VALUE, connection.timeout().toMillis());
    Operations operations = new Operations(transport, connection.pollPause());
    instances = transport.stub(InstancesStub.class, HttpJsonInstancesStub::create);
    groups = new Groups(transport, operations);
    templates = new Templates(transport, operations);
    resizeRequests = new ResizeRequests(transport, operations);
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
    try {
      HttpRequest request =
          new NetHttpTransport()
              .createRequestFactory(new HttpCredentialsAdapter(transport.credentials()))
              .buildGetRequest(url)
              .setConnectTimeout(timeoutMillis)
              .setReadTimeout(timeoutMillis)
              .setNumberOfRetries(0);
      JsonObject value =
          JsonParser.parseString(request.execute().parseAsString()).getAsJsonObject();
      return new TagIds(value.get("parent").getAsString(), value.get("name").getAsString());
    } catch (IOException | RuntimeException e) {
      throw Failures.of("look up tag " + name, e);
    }
  }

  @Override
  public void close() {
    transport.close();
  }
}
