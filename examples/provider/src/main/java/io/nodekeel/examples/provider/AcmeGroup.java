package io.nodekeel.examples.provider;

import static io.nodekeel.api.provider.CloudError.Kind.CONFLICT;
import static io.nodekeel.api.provider.CloudError.Kind.INVALID;
import static io.nodekeel.api.provider.CloudError.Kind.TRANSIENT;

import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.Deletion;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.Instance;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.api.provider.Resize;
import io.nodekeel.examples.provider.AcmeClient.Pool;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/** A pool as a node group. It keeps no state, so a restart or a repeated request is harmless. */
record AcmeGroup(String id, AcmeClient client) implements NodeGroup {
  @Override
  public GroupState refresh() throws CloudException {
    Pool pool = read();
    return GroupState.builder(pool.min(), pool.max())
        .targetSize(pool.size())
        .instances(
            pool.machines().stream().map(uri -> Instance.of(uri, Instance.State.RUNNING)).toList())
        .template(
            NodeShape.builder(Resources.ofMib(16_000, 65_536))
                .gpus(1)
                .label("acme.example/pool", id)
                .build())
        .pricePerHour(1.11)
        .build();
  }

  @Override
  public void grow(Resize request) throws CloudException {
    resize(read(), request);
  }

  @Override
  public void withdraw(Resize request) throws CloudException {
    Pool pool = read();
    if (request.to() < pool.machines().size()) {
      throw new CloudException(CONFLICT, "the machines exist already");
    }
    resize(pool, request);
  }

  @Override
  public Map<String, CloudError> delete(Deletion request) throws CloudException {
    Map<String, CloudError> refused = new HashMap<>();
    for (String machine : request.providerIds()) {
      if (machine.startsWith(AcmeClient.machinePrefix(id))) {
        try {
          client.deleteMachine(id, machine);
        } catch (IOException e) {
          throw failed(e);
        }
      } else {
        refused.put(machine, new CloudError(INVALID, "it is not in the pool " + id));
      }
    }
    return refused;
  }

  private void resize(Pool pool, Resize request) throws CloudException {
    // Finding the new size means that this is a repeat, and that the first attempt got through.
    if (pool.size() != request.from() && pool.size() != request.to()) {
      throw new CloudException(CONFLICT, "the size is " + pool.size());
    }
    if (request.to() > request.from() ? request.to() > pool.max() : request.to() < pool.min()) {
      throw new CloudException(INVALID, "the bounds are " + pool.min() + " and " + pool.max());
    }
    try {
      client.setSize(id, request.to());
    } catch (IOException e) {
      throw failed(e);
    }
  }

  private Pool read() throws CloudException {
    try {
      return client.pool(id);
    } catch (IOException e) {
      throw failed(e);
    }
  }

  /** The kind tells the engine what to do next. A real cloud's errors call for several. */
  private CloudException failed(IOException cause) {
    return new CloudException(TRANSIENT, "pool " + id + ": " + cause, cause);
  }
}
