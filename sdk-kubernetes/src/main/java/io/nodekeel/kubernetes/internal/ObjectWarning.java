package io.nodekeel.kubernetes.internal;

import io.fabric8.kubernetes.api.model.ObjectReference;

/**
 * A warning about one object.
 *
 * @param reason one word in upper camel case, as an event has
 * @param message is made one short line, since it quotes the object
 */
public record ObjectWarning(ObjectReference subject, String reason, String message) {
  public ObjectWarning {
    message = PlainText.of(message);
  }
}
