package io.nodekeel.testkit.contract;

import java.util.Set;

/** The suite passes a provider that has no flaw. */
class SoundProviderTest extends ProviderContract {
  @Override
  protected CloudFixture newCloud() {
    return new ToyCloud(Set.of());
  }
}
