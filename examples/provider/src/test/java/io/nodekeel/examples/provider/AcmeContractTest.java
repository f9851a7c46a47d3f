package io.nodekeel.examples.provider;

import io.nodekeel.testkit.contract.CloudFixture;
import io.nodekeel.testkit.contract.ProviderContract;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;

class AcmeContractTest extends ProviderContract {
  @TempDir Path folder;

  @Override
  protected CloudFixture newCloud() {
    return new AcmeFixture(folder);
  }
}
