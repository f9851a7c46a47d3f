package io.nodekeel.gcp.internal.api;

import com.google.api.client.http.GenericUrl;
import io.nodekeel.api.provider.CloudException;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;

/** Compute Engine's part of the Cloud Billing catalogue, which has some 30,000 SKUs. */
public final class Billing {
  private static final String FIELDS =
      "nextPageToken,skus(description,category/usageType,serviceRegions,"
          + "pricingInfo/pricingExpression(usageUnit,tieredRates/unitPrice))";
  private static final String ACTION = "read the billing catalogue";
  private static final double HOURS_IN_A_MONTH = 730;
  private static final double GB_IN_A_GIB = 1.073741824;

  private final Rest rest;
  private final String endpoint;

  /**
   * Something that is sold by the hour.
   *
   * @param dollars for an hour of one vCPU, GPU or GiB
   */
  public record Sku(String description, List<String> regions, double dollars) {}

  Billing(Rest rest, String endpoint) {
    this.rest = rest;
    this.endpoint = endpoint;
  }

  /** The SKUs that these regions offer without a commitment. */
  public List<Sku> skus(Set<String> regions) throws CloudException {
    return rest.list(
        ACTION,
        "GET",
        url(5000),
        page ->
            page.items("skus").stream()
                .filter(sku -> !sku.text("category.usageType").startsWith("Commit"))
                .flatMap(sku -> read(sku).stream())
                .filter(sku -> !Collections.disjoint(sku.regions(), regions))
                .toList());
  }

  /** Throws if the catalogue cannot be read. */
  public void probe() throws CloudException {
    rest.get(ACTION, url(1));
  }

  private GenericUrl url(int pageSize) {
    return new GenericUrl(endpoint + "/v1/services/6F81-5844-456A/skus")
        .set("currencyCode", "USD")
        .set("pageSize", pageSize)
        .set("fields", FIELDS);
  }

  private static Optional<Sku> read(Json sku) {
    for (Json pricing : sku.items("pricingInfo")) {
      Json expression = pricing.at("pricingExpression");
      double scale =
          switch (expression.text("usageUnit")) {
            case "h", "GiBy.h" -> 1;
            case "GBy.h" -> GB_IN_A_GIB;
            case "GiBy.mo" -> 1 / HOURS_IN_A_MONTH;
            default -> 0;
          };
      // A free first tier is an allowance, not the price.
      OptionalDouble rate =
          expression.items("tieredRates").stream()
              .flatMapToDouble(tier -> tier.dollars("unitPrice").stream())
              .findFirst();
      if (scale > 0 && rate.isPresent()) {
        return Optional.of(
            new Sku(
                sku.text("description"),
                sku.items("serviceRegions").stream().map(Json::text).toList(),
                scale * rate.getAsDouble()));
      }
    }
    return Optional.empty();
  }
}
