package io.nodekeel.gcp.internal.group;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.cloud.compute.v1.InstanceGroupManager;
import com.google.cloud.compute.v1.InstanceProperties;
import com.google.common.hash.Hashing;
import com.google.protobuf.TextFormat;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.Instance;
import io.nodekeel.gcp.internal.api.Groups;
import io.nodekeel.gcp.internal.api.Member;
import io.nodekeel.gcp.internal.api.Templates;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds a group's VMs that were made from another template than it uses now. A Cluster API machine
 * pool makes a template for each join token, every few minutes, so its templates are compared by
 * what else they hold. Not thread-safe.
 */
final class Drift {
  private static final Logger log = LoggerFactory.getLogger(Drift.class);

  /** Each VM of a large pool may have its own template, and the call timeout must suffice. */
  private static final int READS_AT_A_TIME = 10;

  private final Templates api;

  /** By the paths of old templates. Empty for one that cannot be read. */
  private final Map<String, Optional<String>> revisions = new HashMap<>();

  Drift(Templates api) {
    this.api = api;
  }

  /** A hash of a machine pool's template without its bootstrap data. Empty for other templates. */
  static Optional<String> poolRevision(InstanceProperties template) {
    if (!template.containsLabels("capg-role")) {
      return Optional.empty();
    }
    InstanceProperties.Builder rest =
        template.toBuilder()
            .removeLabels("capg-config-hash")
            .removeLabels(Templates.FIXED_SIZE_LABEL)
            .clearMetadata();
    template.getMetadata().getItemsList().stream()
        .filter(item -> !item.getKey().equals("user-data"))
        .forEach(item -> rest.getMetadataBuilder().addItems(item));
    // The text format sorts maps, which the binary one does not.
    return Optional.of(
        Hashing.sha256().hashString(TextFormat.printer().printToString(rest), UTF_8).toString());
  }

  /** The paths of the members' templates that are known to be outdated. */
  Set<String> outdated(InstanceGroupManager group, TemplateInfo current, List<Member> members) {
    // The group was read before its members, so one that is being made may be ahead of it.
    Set<String> old =
        members.stream()
            .filter(member -> member.state() != Instance.State.CREATING)
            .map(Member::template)
            .filter(path -> !path.isEmpty())
            .collect(Collectors.toCollection(TreeSet::new));
    old.removeAll(Groups.templatesOf(group));
    revisions.keySet().retainAll(old);
    if (current.poolRevision().isPresent()) {
      old.stream()
          .filter(path -> !revisions.containsKey(path))
          .limit(READS_AT_A_TIME)
          .toList()
          .forEach(this::read);
      old.removeIf(
          path -> {
            Optional<String> revision = revisions.getOrDefault(path, Optional.empty());
            return revision.isEmpty() || revision.equals(current.poolRevision());
          });
    }
    return old;
  }

  private void read(String path) {
    try {
      revisions.put(path, Optional.of(poolRevision(api.get(path).getProperties()).orElse(path)));
    } catch (CloudException e) {
      log.debug("Whether the VMs of {} are outdated is not known: {}", path, e.error());
      if (!e.error().kind().isRetryable()) {
        revisions.put(path, Optional.empty());
      }
    }
  }
}
