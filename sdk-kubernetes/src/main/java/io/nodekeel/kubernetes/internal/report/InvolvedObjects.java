package io.nodekeel.kubernetes.internal.report;

import io.fabric8.kubernetes.api.model.ObjectReference;
import java.util.Optional;

/** The objects that events can be about. */
public interface InvolvedObjects {
  Optional<ObjectReference> pod(String podId);

  Optional<ObjectReference> node(String nodeName);

  /** The object that gets the events about groups and about the autoscaler itself. */
  ObjectReference autoscaler();
}
