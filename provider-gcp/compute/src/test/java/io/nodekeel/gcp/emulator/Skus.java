package io.nodekeel.gcp.emulator;

import com.google.gson.JsonObject;
import java.util.ArrayList;
import java.util.List;

/** Compute Engine's part of the Cloud Billing catalogue. */
final class Skus {
  final List<JsonObject> all = new ArrayList<>();

  /** The descriptions and prices are those that users recorded for us-central1 in 2025 and 2026. */
  Skus() {
    add("N2 Instance Core running in Americas", "h", "0.031611");
    add("N2 Instance Ram running in Americas", "GiBy.h", "0.004237");

    add("Nvidia Tesla A100 GPU running in Americas", "h", "2.93391");
    add("A2 Instance Core running in Americas", "h", "0.03161");
    add("A2 Instance Ram running in Americas", "GiBy.h", "0.00424");
    add(
        "Nvidia Tesla A100 GPU attached to Spot Preemptible VMs running in Americas",
        "h",
        "1.5399");
    add("Spot Preemptible A2 Instance Core running in Americas", "h", "0.01659");
    add("Spot Preemptible A2 Instance Ram running in Americas", "GiBy.h", "0.00222");
    add(
        "Nvidia Tesla A100 GPU attached to DWS Defined Duration VMs running in Americas",
        "h",
        "1.61365");
    add("DWS Defined Duration A2 Core running in Americas", "h", "0.01739");
    add("DWS Defined Duration A2 Ram running in Americas", "GiBy.h", "0.00233");
    add("Reserved Nvidia Tesla A100 GPU in Americas", "h", "0");

    add("Nvidia H100 80GB GPU running in Americas", "h", "9.7965506");
    add("A3 Instance Core running in Americas", "h", "0.025498");
    add("A3 Instance Ram running in Americas", "GiBy.h", "0.0022203");
    add("SSD backed Local Storage", "GiBy.mo", "0.08");
    add(
        "Nvidia H100 80GB GPU attached to DWS Defined Duration VMs running in Americas",
        "h",
        "4.200761");
    add("DWS Defined Duration A3 Core running in Americas", "h", "0.010934");
    add("DWS Defined Duration A3 Ram running in Americas", "GiBy.h", "0.000952");
    add("DWS Defined Duration SSD backed Local Storage running in Americas", "GiBy.mo", "0.08");

    add("A4 Nvidia B200 (1 gpu slice) running in Americas", "h", "16.11");
    add("Spot Preemptible A4 Nvidia B200 (1 gpu slice) running in Americas", "h", "4.9542");

    add("RTX 6000 96GB running in Iowa", "h", "1.09565");
    add("G4 Instance Core running in Iowa", "h", "0.04891");
    add("G4 Instance Ram running in Iowa", "GiBy.h", "0.00587");
    add("1/8 vGPU no lssd running in Iowa", "h", "0.64688");
  }

  private void add(String description, String unit, String dollars) {
    add(description, List.of(ComputeEmulator.REGION, "us-east1"), unit, dollars);
  }

  /** It replaces one of the same description. */
  void add(String description, List<String> regions, String unit, String dollars) {
    // The catalogue files the Spot price of A4 under OnDemand.
    String usage =
        description.startsWith("Commitment")
            ? "Commit1Yr"
            : description.contains("Preemptible") && !description.contains("A4")
                ? "Preemptible"
                : "OnDemand";
    JsonObject rate = Wire.object("startUsageAmount", 0, "unitPrice", Wire.money(dollars));
    JsonObject expression = Wire.object("usageUnit", unit, "tieredRates", List.of(rate));
    all.removeIf(sku -> sku.get("description").getAsString().equals(description));
    all.add(
        Wire.object(
            "description",
            description,
            "category",
            Wire.object("serviceDisplayName", "Compute Engine", "usageType", usage),
            "serviceRegions",
            regions,
            "pricingInfo",
            List.of(Wire.object("pricingExpression", expression))));
  }
}
