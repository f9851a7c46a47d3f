package io.nodekeel.cli.plan;

import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.Deletion;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.api.provider.Resize;
import java.util.Map;

/** A group with no cloud behind it, which can be planned for and not changed. */
public record ReadOnlyNodeGroup(String id, GroupState state) implements NodeGroup {
  @Override
  public GroupState refresh() {
    return state;
  }

  @Override
  public void grow(Resize request) throws CloudException {
    throw refusal();
  }

  @Override
  public void withdraw(Resize request) throws CloudException {
    throw refusal();
  }

  @Override
  public Map<String, CloudError> delete(Deletion request) throws CloudException {
    throw refusal();
  }

  private CloudException refusal() {
    return new CloudException(CloudError.Kind.DENIED, "group " + id + " is only a description");
  }
}
