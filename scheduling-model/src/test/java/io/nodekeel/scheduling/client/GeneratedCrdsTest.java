package io.nodekeel.scheduling.client;

import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import java.util.List;

class GeneratedCrdsTest extends CrdContract {
  @Override
  List<CustomResourceDefinition> crds() {
    return KaiCrds.all();
  }
}
