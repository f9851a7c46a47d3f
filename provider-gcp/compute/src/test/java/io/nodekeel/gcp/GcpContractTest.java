package io.nodekeel.gcp;

import io.nodekeel.gcp.emulator.GroupDefinition;
import io.nodekeel.testkit.contract.CloudFixture;
import io.nodekeel.testkit.contract.ProviderContract;
import org.junit.jupiter.api.Nested;

class GcpContractTest {
  @Nested
  class Zonal extends ProviderContract {
    @Override
    protected CloudFixture newCloud() {
      return new GcpFixture(name -> GroupDefinition.zonal(name, "a3-highgpu-8g"));
    }
  }

  @Nested
  class Regional extends ProviderContract {
    @Override
    protected CloudFixture newCloud() {
      return new GcpFixture(name -> GroupDefinition.regional(name, "g2-standard-8"));
    }
  }

  @Nested
  class WithResizeRequests extends ProviderContract {
    @Override
    protected CloudFixture newCloud() {
      return new GcpFixture(name -> GroupDefinition.zonal(name, "a3-highgpu-8g").flexStart());
    }
  }

  @Nested
  class RegionalWithResizeRequests extends ProviderContract {
    @Override
    protected CloudFixture newCloud() {
      return new GcpFixture(
          name -> GroupDefinition.regional(name, "a3-highgpu-8g").flexStart().singleZone());
    }
  }
}
