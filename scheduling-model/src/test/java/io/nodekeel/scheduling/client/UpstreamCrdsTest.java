package io.nodekeel.scheduling.client;

import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.nodekeel.scheduling.SharedData;
import java.util.List;
import org.junit.jupiter.api.Tag;

@Tag(SharedData.TAG)
class UpstreamCrdsTest extends CrdContract {
  @Override
  List<CustomResourceDefinition> crds() {
    return SharedData.crds();
  }
}
