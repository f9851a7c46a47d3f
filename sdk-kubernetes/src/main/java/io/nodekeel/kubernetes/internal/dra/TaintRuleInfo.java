package io.nodekeel.kubernetes.internal.dra;

import io.nodekeel.api.cluster.Device;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.kubernetes.internal.kind.Fields;
import io.nodekeel.kubernetes.internal.kind.ObjectInfo;
import io.nodekeel.kubernetes.internal.kind.ParseContext;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A DeviceTaintRule. Each empty part of its selector matches any device.
 *
 * @param selector its class and expressions, which only the first version of the API has
 */
public record TaintRuleInfo(
    String driver, String pool, String device, DeviceSelector selector, Taint taint)
    implements ObjectInfo {

  /** The index key of all rules. */
  public static final String ANY = "";

  public static @Nullable TaintRuleInfo read(Fields rule, ParseContext context) {
    Fields where = rule.get("spec").get("deviceSelector");
    return SliceInfo.taint(rule.get("spec").get("taint"))
        .map(
            taint ->
                new TaintRuleInfo(
                    where.get("driver").text(),
                    where.get("pool").text(),
                    where.get("device").text(),
                    new DeviceSelector(
                        where.get("deviceClassName").text(),
                        DeviceSelector.read(where.get("selectors"), context),
                        false),
                    taint))
        .orElse(null);
  }

  boolean appliesTo(Device listed, Function<String, Optional<DeviceClassInfo>> classes) {
    int slash = listed.name().lastIndexOf('/');
    if (!isOrAny(driver, listed.driver())
        || !isOrAny(pool, listed.name().substring(0, slash))
        || !isOrAny(device, listed.name().substring(slash + 1))) {
      return false;
    }
    Optional<DeviceSelector> whole =
        selector.className().isEmpty()
            ? Optional.of(selector)
            : classes.apply(selector.className()).map(found -> selector.after(found.selectors()));
    return whole.filter(each -> each.verdict(listed).matches()).isPresent();
  }

  private static boolean isOrAny(String wanted, String actual) {
    return wanted.isEmpty() || wanted.equals(actual);
  }

  @Override
  public List<String> indexKeys() {
    return List.of(ANY);
  }
}
