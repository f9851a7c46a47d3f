package io.nodekeel.nebius.emulator;

/**
 * A call that the emulator has received. A header that was absent is empty.
 *
 * @param subject the id of the group or instance that it changes or of the owner whose quotas it
 *     lists, or else its page token
 */
public record Call(Method method, String subject, String idempotencyKey, String resetMask) {
  public boolean isChange() {
    return method == Method.UPDATE_GROUP || method == Method.DELETE_INSTANCE;
  }
}
